"""Classes of distinct week 10 submissions, for timing."""

import re

from benchmarks.work import Solution, as_file

# One for each wrong submission, in turn. The last in each list is one that no catalogue has.
MISTAKES = {
    "week10_loops": [
        ("10.4", "r[day - warm_up : day]", "r[day - warm_up + 1 : day + 1]"),
        ("10.5", "np.sqrt(level)", "level"),
        ("10.6", "/ 100**2", "/ 100"),
        ("10.8", "< -VaR", "> VaR"),
        ("10.5", "r[day - 1] ** 2", "min(r[day - 1] ** 2, np.quantile(r[::10] ** 2, 0.99))"),
    ],
    "week10_pandas": [
        ("10.4", ', interpolation="lower").shift(1)', ")"),
        ("10.5", ".shift(1)", ""),
        ("10.6", 'mean="Zero", ', ""),
        ("10.9", "df=1", "df=2"),
        ("10.6", "z * np.sqrt(ahead)", "0.002 + z * np.sqrt(ahead)"),
    ],
}


def make_class(kind, size):
    """Each student's cells. `kind` is "walk-through", "exercises", or "mixed": walk-throughs, a third of them wrong."""
    styles = [Solution.load(name) for name in MISTAKES]
    for number in range(size):
        solution = styles[number % 2] if kind == "exercises" else styles[number % 2].walk_through()
        if kind == "mixed" and number % 3 == 0:
            solution = solution.edited(MISTAKES[solution.name][number // 6 % 5])
        renamed = (
            re.sub(r"\b(table|Returns(?!\.csv)|level|ahead)\b", rf"\1_{number}", c) for c in solution.cells.values()
        )
        yield f"s{number:04}", list(renamed)


def write_class(folder, kind, size, suffix):
    folder.mkdir(parents=True)
    for student, cells in make_class(kind, size):
        (folder / f"{student}{suffix}").write_text(as_file(cells, suffix))
    return folder
