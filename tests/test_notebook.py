"""The example notebook runs, and needs no solve."""

import ast
import tomllib

import nbformat
import pytest

from cardodds.seka.solver import expert
from helpers import ROOT

EXAMPLES = ROOT / "docs" / "examples"


def run_cell(source, names):
    """Run a cell as Jupyter does, and return the value of its last line."""
    *statements, last = ast.parse(source).body
    exec(compile(ast.Module(statements, []), "cell", "exec"), names)
    return eval(compile(ast.Expression(last.value), "cell", "eval"), names)


@pytest.mark.slow
def test_the_notebook_finds_the_rake_at_which_expert_breaks_even(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(expert, "cached_blueprint", lambda *_: pytest.fail("expert was solved"))
    notebook = nbformat.read(EXAMPLES / "rake.ipynb", as_version=4)
    nbformat.validate(notebook)
    sources = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    names = {}
    shown = [run_cell(source.replace('"1M"', '"200k"'), names) for source in sources]
    assert "<table" in shown[0]._repr_html_()
    assert shown[-1]._repr_png_().startswith(b"\x89PNG")
    assert 4.5 < names["break_even"] < 6.5
    plan = tomllib.loads((EXAMPLES / "rake.toml").read_text())
    plan |= {"hands": "200k", "sweep": {"rake_percent": list(range(11))}}
    assert names["sweep"].meta["plan"] | {"command": "seka simulate"} == plan
