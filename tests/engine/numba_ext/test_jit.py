"""What happens when numba is not as the decorators expect."""

import subprocess
import sys

import pytest

from helpers import run


@pytest.mark.slow
@pytest.mark.own_kernels
def test_a_numba_that_lacks_a_private_name_gives_the_same_results():
    command = "seka equity AhKh7d --method sample --samples 999 --seed 1 --format csv"
    words = command.split()
    code = (
        "import numba; del numba.core.compiler.CompileResult._rebuild; "
        "from cardodds.cli.main import main; main()"
    )
    plain = subprocess.run(
        [sys.executable, "-c", code, *words], capture_output=True, encoding="utf-8"
    )
    assert plain.stdout == run(*words).stdout != "" and "does not know numba" in plain.stderr


def test_numba_without_its_compiler_is_refused_in_a_line():
    result = run("golf", "simulate", env={"NUMBA_DISABLE_JIT": "1"})
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "NUMBA_DISABLE_JIT" in result.stderr
