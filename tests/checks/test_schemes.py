import pytest

from tests.checks.schemes import MODULES, with_its_scheme


@pytest.mark.parametrize("module", MODULES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_module_states_its_own_marking_scheme(module):
    assert module.read_text("utf-8") == with_its_scheme(module), "Run: python -m tests.checks.schemes"
