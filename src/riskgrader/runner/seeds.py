"""Changes the seeds that are written in code, to see how a simulated number varies."""

import ast

from riskgrader.runner.watching import called

_SEEDED_CALLS = {"default_rng", "seed", "RandomState", "PCG64", "MT19937", "Philox", "SeedSequence", "Random"}
_SEED_KEYWORDS = {"seed", "random_state", "rng"}
_APART = 7919  # So that a loop over seeds 0, 1, 2 does not meet itself.


def reseed(statement: ast.AST, seed: int) -> None:
    """In place. A seed that turns out to be a generator is left alone."""

    def moved(given: ast.expr) -> ast.expr:
        offset = _APART * seed
        mover = f"lambda s: {offset} if s is None else s + {offset} if hasattr(s, '__index__') else s"
        call = ast.Call(ast.parse(mover, mode="eval").body, [given], [])
        for added in (call, *ast.walk(call.func)):
            ast.copy_location(added, given)
        return call

    for call in [node for node in ast.walk(statement) if isinstance(node, ast.Call)]:
        for keyword in (keyword for keyword in call.keywords if keyword.arg in _SEED_KEYWORDS):
            keyword.value = moved(keyword.value)
        if called(call) in _SEEDED_CALLS and not call.keywords:
            call.args[:1] = [moved(call.args[0] if call.args else ast.copy_location(ast.Constant(None), call))]
