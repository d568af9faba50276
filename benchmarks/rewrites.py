"""Rewrites right solutions into other right solutions."""

import ast

from benchmarks.work import Solution, as_file

# Accepted conventions and other spellings: (task, old text, new text).
EDITS = {
    "week10_loops": {
        "z typed as 2.33": [("10.2", "-stats.norm.ppf(p)", "2.33")],
        "z typed as 2.326": [("10.2", "-stats.norm.ppf(p)", "2.326")],
        "sorted window": [("10.4", 'np.quantile(past, p, method="lower")', "sorted(past)[9]")],
        "other EWMA start": [("10.5", "np.mean(r[:30] ** 2)", "r[0] ** 2")],
        "variance carried": [("10.ex6", "        level = refit", "        level = level if day > warm_up else refit")],
        "warm starts": [
            ("10.ex6", "began =", "refit = fit\nbegan ="),
            ("10.ex6", 'fit(disp="off")', 'fit(disp="off", starting_values=refit.params.values)'),
        ],
    },
    "week10_pandas": {
        "adjusted weights": [("10.5", "adjust=False", "adjust=True")],
        "own path": [("10.2", '"Returns.csv"', r'r"C:\Users\student\risk\Returns.csv"')],
    },
    "week10_functions": {
        "variance restarted": [("10.ex6", "if start == estimation_days:", "if True:")],
        "warm starts": [
            ("10.ex6", "    for start in", "    fit = None\n    for start in"),
            ("10.ex6", 'fit(disp="off")', 'fit(disp="off", starting_values=fit and fit.params.values)'),
        ],
        "fitted at 1000 times": [("10.6", "100", "1000"), ("10.ex6", "100", "1000")],
    },
    "week06_plain": {
        "normal model for the exercises": [("6.ex2", "apple_t", "apple_normal"), ("6.ex6", "garch_t", "garch_normal")],
        "pandas' autocorr": [("6.ex4", "acf(bank**2, nlags=20)", "[(bank**2).autocorr(k) for k in range(21)]")],
    },
    "week06_arrays": {},
}


class _Commuted(ast.NodeTransformer):
    """a < b becomes b > a, a * b becomes b * a, and x ** 2 becomes x * x."""

    def visit_Compare(self, node):
        self.generic_visit(node)
        flipped = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.GtE: ast.LtE}.get(type(node.ops[0]))
        return ast.Compare(node.comparators[0], [flipped()], [node.left]) if flipped else node

    def visit_BinOp(self, node):
        self.generic_visit(node)
        if isinstance(node.op, ast.Pow) and ast.unparse(node.right) == "2":
            return ast.BinOp(node.left, ast.Mult(), node.left)
        return ast.BinOp(node.right, node.op, node.left) if isinstance(node.op, ast.Mult) else node


def rewrites(solution: Solution):
    """Each rewrite's description, file suffix and text."""
    cells = list(solution.cells.values())
    for suffix in (".py", ".ipynb", ".qmd"):
        yield f"as {suffix}", suffix, solution.text(suffix)
    commuted = [ast.unparse(_Commuted().visit(ast.parse(cell))) for cell in cells]
    yield "operands commuted, with no cells", ".py", "\n".join(commuted)
    guarded = ast.If(ast.parse('__name__ == "__main__"').body[0].value, ast.parse("\n".join(cells)).body, [])
    yield "under a main guard", ".py", ast.unparse(guarded)
    habits = ["%matplotlib inline\n!pip install arch\nimport os\nos.chdir('/no/such/folder')", "undefined_name"]
    yield "with notebook habits", ".ipynb", as_file([*habits, *(f"%%time\n{cell}" for cell in cells)], ".ipynb")
    for description, edits in EDITS[solution.name].items():
        yield description, ".py", solution.edited(*edits).text()
