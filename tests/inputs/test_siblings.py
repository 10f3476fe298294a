"""A strategy file imports the modules beside it, and nobody else's."""

import sys

import pytest

from cardodds import seka

BET = "    return ('bet', size) if 'bet' in view.legal else 'fold'\n"
SCRIPTS = {
    "at the top": "from params import size\ndef strategy(view):\n",
    "in the function": "def strategy(view):\n    import params\n    size = params.size\n",
    "through a sibling": "import middle\ndef strategy(view):\n    size = middle.late()\n",
    "from a package": "def strategy(view):\n    import pack.inner\n    size = pack.inner.size\n",
    "from a bare folder": "def strategy(view):\n    from bare import deep\n    size = deep.size\n",
    "by name": "import importlib\nsize = importlib.import_module('params').size\ndef strategy(view):\n",
    "beside namesakes": "import random, numpy\nfrom params import size\nrandom.seed, numpy.pi\ndef strategy(view):\n",
}


@pytest.mark.parametrize("script", SCRIPTS)
def test_each_strategy_gets_its_own_siblings(tmp_path, script):
    path_before = list(sys.path)
    for size in (33, 44):
        files = {
            "s.py": SCRIPTS[script] + BET,
            "params.py": f"size = {size}",
            "middle.py": "def late():\n    from params import size\n    return size",
            "pack/__init__.py": "from params import size",
            "pack/inner.py": "from . import size",
            "bare/deep.py": "from params import *",
            "random.py": "",
            "numpy/notes.txt": "",
        }
        for name, text in files.items():
            (file := tmp_path / str(size) / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        assert seka.deal(tmp_path / str(size) / "s.py").rows[0]["paid"] == size
    assert "params" not in sys.modules and sys.path == path_before
