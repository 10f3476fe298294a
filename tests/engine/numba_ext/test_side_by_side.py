"""Compiling kernels in two processes."""

import os
import subprocess
import sys

import pytest

KERNELS = """
import os
from cardodds.engine.numba_ext.jit import kernel

with open("importers", "a") as importers:
    print(os.getpid(), file=importers)

@kernel
def first(number):
    return number + 1

@kernel
def second(number):
    return number * 2
"""

# The first kernel is not finished until the other process has stored the second, if it can.
PROGRAM = """
import sys, time
import kernels
from cardodds.engine.numba_ext import side_by_side

has_python = sys.argv[1] == "has python"
if not has_python:
    sys.executable = "no such program"
compile_first = kernels.first.compile

def compile_slowly(signature):
    while has_python and kernels.second._cache.is_missing(signature, kernels.second.targetctx):
        time.sleep(0.05)
    return compile_first(signature)

kernels.first.compile = compile_slowly
calls = [side_by_side.KernelCall(each, (1,)) for each in (kernels.first, kernels.second)]
side_by_side.compile_side_by_side(calls)
print(len(kernels.second.stats.cache_hits), kernels.first(1), kernels.second(5))
"""

# Each kernel must be called with just the types that were announced for it.
ANNOUNCED = """
from numba import typeof
from cardodds import golf, seka
from cardodds.engine.numba_ext import side_by_side

announced = []

def note(calls):
    announced.extend((call.kernel, tuple(map(typeof, call.arguments))) for call in calls)

side_by_side.compile_side_by_side = note
{command}
assert len(announced) == {kernels}
for kernel, signature in announced:
    assert kernel.signatures == [signature], kernel
"""


def run_in(folder, case):
    (folder / "kernels.py").write_text(KERNELS)
    (folder / "importers").write_text("")
    environment = os.environ | {"CARDODDS_CACHE_DIR": str(folder / "cache")}
    command = [sys.executable, "-c", PROGRAM, case]
    output = subprocess.check_output(command, cwd=folder, env=environment, text=True)
    return output.split(), len((folder / "importers").read_text().split())


@pytest.mark.slow
def test_a_second_process_compiles_what_the_cache_lacks(tmp_path):
    assert run_in(tmp_path, "has python") == (["1", "2", "10"], 2)
    assert run_in(tmp_path, "has python") == (["0", "2", "10"], 1)


@pytest.mark.slow
def test_the_first_process_compiles_it_all_if_there_can_be_no_second(tmp_path):
    assert run_in(tmp_path, "has no python") == (["0", "2", "10"], 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "kernels"),
    [
        ("seka.simulate(hands=10, threads=2)", 2),
        ("seka.simulate(hands=10, threads=1)", 0),
        ("seka.simulate('random', hands=10, threads=2)", 2),
        ("seka.simulate('expert', rules='russian', hands=10, threads=2)", 4),
        ("seka.simulate(players=3, stack=100, sessions=10, threads=2)", 7),
        ("seka.compare(['odds'], field='aggressive', players=3, deals=10, threads=2)", 4),
        ("seka.advise('31', players=4, against='odds', samples=250, threads=2)", 2),
        ("golf.simulate(['winner', 'lookahead'], hands=10, threads=2)", 4),
        ("golf.simulate('expert', matches=10, threads=2)", 5),
        ("golf.compare(['winner', 'lookahead'], matches=10, threads=2)", 6),
        ("golf.advise(known='9,2', top='4', players=2, goal='hand', samples=10, threads=2)", 5),
        ("golf.advise(known='9,2', top='4', totals='0,9', players=2, samples=9, threads=2)", 7),
    ],
)
def test_commands_announce_the_kernels_that_they_call(command, kernels):
    program = ANNOUNCED.format(command=command, kernels=kernels)
    subprocess.run([sys.executable, "-c", program], check=True)
