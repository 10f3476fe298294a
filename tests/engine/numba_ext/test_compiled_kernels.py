"""One compiled kernel serves every table, and every processor gives the same results."""

import os
import subprocess
import sys

import pytest
import tour

from helpers import ROOT
from release import SIGNATURES


def test_other_settings_and_table_sizes_do_not_compile_a_kernel_again():
    from cardodds import golf, seka
    from cardodds.golf.simulator import hands as golf_kernel
    from cardodds.seka.simulator import hands as seka_kernel

    # Seka's kernel is compiled with and without a solved tree, so both come first.
    golf.simulate(hands=5)
    for strategy in ("odds", "equilibrium"):
        seka.simulate(strategy, hands=5, rules=seka.Rules(max_bet=10))
    compiled = [len(kernel.play.signatures) for kernel in (golf_kernel, seka_kernel)]
    golf.simulate(["expert", "random"], players=9, matches=5, rules=golf.Rules(decks=4, forget=1))
    seka.simulate(
        ["equilibrium", "random"],
        hands=5,
        by="table",
        rules=seka.Rules.load("seka36", max_bet=10, rake_percent=1),
    )
    seka.simulate("aggressive", players=9, hands=5, stack=50)
    assert [len(kernel.play.signatures) for kernel in (golf_kernel, seka_kernel)] == compiled
    assert all(compiled)


@pytest.mark.slow
@pytest.mark.own_kernels
def test_results_are_the_same_on_a_generic_processor_and_stay_in_bounds():
    env = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_BOUNDSCHECK": "1"}
    printed = subprocess.check_output(
        [sys.executable, ROOT / "benchmarks" / "signatures.py"], env=env, text=True
    )
    assert dict(line.rsplit(maxsplit=1) for line in printed.splitlines()) == SIGNATURES
    assert (
        subprocess.check_output([sys.executable, tour.__file__], env=env, text=True).strip()
        == tour.results()
    )
