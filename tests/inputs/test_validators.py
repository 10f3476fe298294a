"""Numbers and options, as people type them."""

import re

import pytest

from cardodds import InputError, golf
from cardodds.inputs.validators import COUNT


@pytest.mark.parametrize(
    "text",
    [
        "1000000",
        "1_000_000",
        "1,000,000",
        "1e6",
        "1M",
        "1m",
        "1000k",
        "0.001B",
        " 1E+6 ",
        1e6,
        10**6,
    ],
)
def test_ways_to_write_a_million(text):
    assert COUNT.read("hands", text) == 10**6


@pytest.mark.parametrize(
    "text",
    [
        "0",
        "-5",
        "1.5",
        "1,5M",
        "1,00",
        "0,500",
        "1e16",
        "1e999",
        "nan",
        "",
        "1MM",
        "١٢",
        True,
        "9" * 5000,
    ],
)
def test_bad_counts(text):
    with pytest.raises(InputError, match="hands must be a count"):
        COUNT.read("hands", text)


def test_a_wrong_keyword_in_the_api_is_named():
    with pytest.raises(InputError, match=re.escape("unknown option 'sead'. Did you mean seed?")):
        golf.simulate(sead=1)


@pytest.mark.parametrize("text", ["10.000", "1.500", "2.000.000"])
def test_dots_that_may_separate_thousands_are_refused(text):
    with pytest.raises(InputError, match="ambiguous"):
        COUNT.read("hands", text)
