"""Worker threads."""

import subprocess
import sys

WATCH_IMPORTS = """
import sys, threading
import numpy as np
from cardodds.runs.threads import Threads

def watch(event, arguments):
    if event == "import" and threading.current_thread() is not threading.main_thread():
        print(arguments[0])

def task():
    return np.unique([2, 1]), np.median([2, 1]), np.ma.nomask, np.random.get_state()

sys.addaudithook(watch)
Threads(2).starter(task)().result()
"""


def test_numpy_has_nothing_left_to_import_once_threads_start():
    """Two threads that race to one of NumPy's lazy imports can recurse without end."""
    assert subprocess.check_output([sys.executable, "-c", WATCH_IMPORTS], text=True) == ""
