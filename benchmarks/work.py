"""The right solutions, cut into cells, and ways of saving them as each kind of file."""

import re
from dataclasses import dataclass
from pathlib import Path

import nbformat

SOLUTIONS = Path(__file__).parent / "solutions"


@dataclass(frozen=True)
class Solution:
    name: str
    cells: dict[str, str]  # By task id.
    leaves: frozenset[str]  # The cells that no other depends on.

    @classmethod
    def load(cls, name):
        _, *parts = re.split(r"(?m)^# %% (\S+)( leaf)?\n", (SOLUTIONS / f"{name}.py").read_text())
        cells = {task: source.strip("\n") for task, source in zip(parts[::3], parts[2::3], strict=True)}
        return cls(name, cells, frozenset(task for task, leaf in zip(parts[::3], parts[1::3], strict=True) if leaf))

    @property
    def week(self):
        return self.name.split("_")[0]

    def only(self, *tasks):
        """These tasks, with the earlier cells that they may depend on."""
        last = max(list(self.cells).index(task) for task in tasks)
        kept = list(self.cells.items())[: last + 1]
        return Solution(self.name, {t: s for t, s in kept if t in tasks or t not in self.leaves}, self.leaves)

    def walk_through(self):
        return self.only(*(task for task in self.cells if "ex" not in task))

    def edited(self, *replacements):
        """Each replacement is (task, old text, new text), and must apply."""
        cells = dict(self.cells)
        for task, old, new in replacements:
            assert old in cells[task], f"{old!r} is not in {self.name} {task}"
            cells[task] = cells[task].replace(old, new)
        return Solution(self.name, cells, self.leaves)

    @property
    def tasks(self):
        return [task for task in self.cells if task != "setup"]

    def text(self, suffix=".py"):
        return as_file(self.cells.values(), suffix)


def as_file(cells, suffix):
    """In a notebook or a Quarto file, `# Answer` comments become Markdown."""
    if suffix == ".py":
        return "\n\n".join(f"# %%\n{cell}" for cell in cells) + "\n"
    blocks = []
    for cell in cells:
        code, *answers = re.split(r"\n+# (?=Answer )", cell)
        blocks += [(True, code), *((False, answer) for answer in answers)]
    if suffix == ".qmd":
        body = (f"```{{python}}\n{text}\n```" if is_code else text for is_code, text in blocks)
        return "\n\n".join(["---\njupyter: python3\n---", *body]) + "\n"
    makers = {True: nbformat.v4.new_code_cell, False: nbformat.v4.new_markdown_cell}
    made = [makers[is_code](text, id=f"cell-{at}") for at, (is_code, text) in enumerate(blocks)]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return nbformat.writes(nbformat.v4.new_notebook(cells=made, metadata={"kernelspec": kernel})) + "\n"


def all_solutions():
    return [Solution.load(path.stem) for path in sorted(SOLUTIONS.glob("*.py"))]
