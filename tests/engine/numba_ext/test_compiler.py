"""Our changes to numba's compiler."""

import os
import platform
import subprocess
import sys

import pytest

ASSEMBLY = """
import numba
from cardodds.engine.numba_ext.jit import kernel_helper
from cardodds.engine.numba_ext.jit import kernel

@kernel_helper
def double(lanes):
    for i in range(len(lanes)):
        lanes[i] += lanes[i]

def outer(lanes):
    double(lanes)

def plain(lanes):
    for i in range(len(lanes)):
        lanes[i] += lanes[i]

for each in (kernel(outer), numba.njit(plain)):
    # It is never run, as this processor may not have those instructions.
    each.compile((numba.uint32[::1],))
    print("zmm" in each.inspect_asm(each.signatures[0]))
"""


@pytest.mark.slow
@pytest.mark.skipif(
    platform.machine() not in ("x86_64", "AMD64"), reason="compiles for an Intel processor"
)
def test_our_kernels_alone_use_the_full_width_of_an_intel_processor(tmp_path):
    (tmp_path / "wide.py").write_text(ASSEMBLY)
    env = os.environ | {
        "CARDODDS_CACHE_DIR": str(tmp_path),
        "NUMBA_CPU_NAME": "icelake-server",
        "NUMBA_CPU_FEATURES": "",
    }
    output = subprocess.check_output([sys.executable, tmp_path / "wide.py"], env=env)
    assert output.split() == [b"True", b"False"]
    assert len(list(tmp_path.glob("*/kernels-icelake-server-*"))) == 1
