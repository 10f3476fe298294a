"""A strategy file imports the modules beside it, and nobody else's."""

import subprocess
import sys

import pytest

from cardodds import seka
from helpers import run

BET = "    return ('bet', size) if 'bet' in view.legal else 'fold'\n"
SCRIPTS = {
    "at the top": "from params import size\ndef strategy(view):\n",
    "in the function": "def strategy(view):\n    import params\n    size = params.size\n",
    "through a sibling": "import middle\ndef strategy(view):\n    size = middle.late()\n",
    "from a package": "def strategy(view):\n    import pack.inner\n    size = pack.inner.size\n",
    "from a bare folder": "def strategy(view):\n    from bare import deep\n    size = deep.size\n",
    "by name": (
        "import importlib\nsize = importlib.import_module('params').size\ndef strategy(view):\n"
    ),
    "beside namesakes": (
        "import random, numpy\n"
        "from params import size\n"
        "random.seed, numpy.pi\n"
        "def strategy(view):\n"
    ),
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


def test_a_strategy_may_start_a_thread(tmp_path):
    (tmp_path / "s.py").write_text(
        "import threading\n"
        "end, started = threading.Event(), []\n"
        "def strategy(view):\n"
        "    if not started:\n"
        "        started.append(threading.Thread(target=end.wait, daemon=True).start())\n"
        "    return 'stay'\n"
    )
    result = run("seka", "exploit", "s.py", "--max-bet", "10", "--rounds", "1", cwd=tmp_path)
    assert result.returncode == 0


@pytest.mark.slow
def test_a_strategy_may_keep_its_own_compiled_code(tmp_path):
    compiled = "from numba import njit\n@njit(cache=True)\ndef _{}(x):\n    return [x][0]\n".format
    (tmp_path / "fast.py").write_text(compiled("theirs"))
    uses = "def strategy(view):\n    import fast\n    return ['stay'][_own(fast._theirs(0))]\n"
    (tmp_path / "s.py").write_text(compiled("own") + uses)
    for _ in range(2):
        result = run("seka", "deal", "-s", "s.py", "--max-bet", "10", "--rounds", "1", cwd=tmp_path)
        assert result.returncode == 0, result.stderr
        subprocess.run([sys.executable, "-c", "import s; s.strategy(0)"], cwd=tmp_path, check=True)
