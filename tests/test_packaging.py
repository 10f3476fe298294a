"""What pip is asked to install."""

import tomllib

import pytest
from packaging.requirements import Requirement

from helpers import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def test_the_test_extra_needs_no_cuda():
    assert not [line for line in PROJECT["optional-dependencies"]["test"] if "cuda" in line]


@pytest.mark.parametrize(
    ("system", "machine", "newest"),
    [("darwin", "x86_64", "0.62.1"), ("darwin", "arm64", "0.68"), ("linux", "x86_64", "0.68")],
)
def test_only_an_intel_mac_is_held_to_the_last_numba_with_a_wheel(system, machine, newest):
    platform = {"sys_platform": system, "platform_machine": machine}
    versions = ["0.62.1", "0.63", "0.68"]
    for requirement in map(Requirement, PROJECT["dependencies"]):
        applies = requirement.marker is None or requirement.marker.evaluate(platform)
        if requirement.name == "numba" and applies:
            versions = list(requirement.specifier.filter(versions))
    assert versions[-1] == newest
