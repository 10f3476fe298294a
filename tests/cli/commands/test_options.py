"""Flags that several commands share."""

import pytest


@pytest.mark.parametrize(
    ("repeated", "once"),
    [
        ("seka equity AhKh7d --dead 6c --dead As", "seka equity AhKh7d --dead 6c,As"),
        (
            "golf advise --up 2 --up 3 --top 4 --seen A,A --seen 2",
            "golf advise --up 2,3 --top 4 --seen A,A,2",
        ),
        ("golf score K J 2 3 --values K=-2 --values J=20", "golf score K J 2 3 --values K=-2,J=20"),
        (
            "seka exploit caller --rounds 1 --sizes max --sizes min",
            "seka exploit caller --rounds 1 --sizes max,min",
        ),
    ],
)
def test_repeating_a_list_adds_to_it(cli, repeated, once):
    assert cli(repeated, "--format=csv").rows == cli(once, "--format=csv").rows
