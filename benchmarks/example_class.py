"""Writes examples/: a small class for each week, made from the right solutions with some mistakes put in."""

from pathlib import Path

from benchmarks.work import Solution
from riskgrader.exercises.simulate import sample_returns
from riskgrader.model.market import clean_csv

EXAMPLES = Path(__file__).parents[1] / "examples"


def example_work():
    loops, frames, functions = (Solution.load(f"week10_{style}") for style in ("loops", "pandas", "functions"))
    plain, arrays = Solution.load("week06_plain"), Solution.load("week06_arrays")
    typed = (
        'forecast = {"HS": 41, "EWMA": 80, "GARCH": 60}\nviolation_summary = pd.DataFrame({"Violations": forecast})\n'
    )
    typed += 'violation_summary["Rate"] = violation_summary["Violations"] / 4000\n'
    summary = 'violation_summary = pd.DataFrame({"Violations": violations.sum(), "Rate": violations.mean()})\n'
    return {
        "week10/all-right.ipynb": loops,
        "week10/functions-right.py": functions,
        "week10/pandas-right.qmd": frames.walk_through(),
        "week10/look-ahead.ipynb": loops.only("10.7", "10.9", "10.ex2", "10.ex4").edited(
            ("10.4", "r[day - warm_up : day]", "r[day - warm_up + 1 : day + 1]"),
            ("10.ex4", "r[day - 500 : day]", "r[day - 499 : day + 1]"),
        ),
        "week10/sign-and-units.qmd": frames.walk_through().edited(
            ("10.4", "-y.rolling", "y.rolling"), ("10.5", " ** 0.5", "")
        ),
        "week10/typed-table.py": loops.walk_through().edited(("10.8", summary, typed)),
        "week06/all-right.ipynb": plain,
        "week06/arrays-right.py": arrays,
        "week06/walk-through-right.qmd": plain.walk_through(),
        "week06/constant-mean.qmd": plain.only("6.7", "6.ex2").edited(
            ("6.4", 'mean="Zero", ', ""), ("6.4", "returns / sigma", "result.std_resid")
        ),
        "week06/sigma-in-percent.py": plain.only("6.6").edited(
            ("6.4", "volatility / 100", "volatility"), ("6.4", "returns / sigma", "result.std_resid")
        ),
        "week06/wrong-choice.ipynb": plain.only("6.ex1").edited(("6.ex1", ".bic < ", ".bic > ")),
    }


def main():
    files = {name: solution.text(Path(name).suffix).encode() for name, solution in example_work().items()}
    for name, content in (files | {"simulated/Returns.csv": clean_csv(sample_returns())}).items():
        (EXAMPLES / name).parent.mkdir(exist_ok=True)
        (EXAMPLES / name).write_bytes(content)


if __name__ == "__main__":
    main()
