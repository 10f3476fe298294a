"""A comma separates players' stacks, unless it more likely separates thousands."""

import pytest

from cardodds import InputError
from cardodds.seka.rules.stacks import read_stacks


@pytest.mark.parametrize("text", ["1,500", "1 500", "7,500,500", "500, 2,500", "10,000", "20 050"])
def test_what_may_be_one_number_is_refused(text):
    with pytest.raises(InputError, match="is ambiguous"):
        read_stacks(text, 3, ante=10)


@pytest.mark.parametrize(
    ("stacks", "ante", "expected"),
    [
        ("60,500", 10, (60, 500, 500)),
        ("10,500", 10, (10, 500, 500)),
        ("1,500", 1, (1, 500, 500)),
        ("1, 500", 10, (1, 500, 500)),
        ([1, 500], 10, (1, 500, 500)),
        ("1,5000", 10, (1, 5000, 5000)),
    ],
)
def test_two_stacks_stay_two(stacks, ante, expected):
    assert read_stacks(stacks, 3, ante) == expected


def test_the_command_says_how_to_write_either_meaning(cli):
    error = cli("seka simulate --players 3 --stack 1,500 --sessions 1k").error
    assert "write 1500 for one stack, or '1, 500' for two" in error
