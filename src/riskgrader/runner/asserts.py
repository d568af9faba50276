"""A failed `assert` in students' code is reported, and the code goes on."""

import ast

REPORTER = "__failed_assert__"


class SoftenAsserts(ast.NodeTransformer):
    def visit_Try(self, node: ast.Try) -> ast.AST:
        # An assert whose failure is caught is control flow, and keeps its meaning.
        caught = [ast.unparse(handler.type) if handler.type else "Exception" for handler in node.handlers]
        if any("AssertionError" in name or "Exception" in name for name in caught):
            return node
        return self.generic_visit(node)

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        report = ast.Call(ast.Name(REPORTER, ast.Load()), [ast.Constant(ast.unparse(node.test)[:200])], [])
        softened = ast.If(node.test, [ast.Pass()], [ast.Expr(report)])
        return ast.fix_missing_locations(ast.copy_location(softened, node))
