"""The reducers against Python's own integers."""

import numpy as np
import pytest

from cardodds.engine import reducers


@pytest.mark.parametrize(("dtype", "largest"), [(np.int32, 2**31), (np.int64, 2**43)])
def test_moments_are_exact_past_64_bits(dtype, largest):
    values = np.random.default_rng(1).integers(-largest, largest, (2, 2**18)).astype(dtype)
    assert reducers.moments(values).tolist() == [
        [sum(row), sum(x * x for x in row)] for row in values.tolist()
    ]


def test_frequencies_count_long_rows():
    codes = np.random.default_rng(1).choice(np.array([0, 0, 0, 1, 5], np.uint8), (2, 200_001))
    assert reducers.frequencies(codes, 6).tolist() == [
        np.bincount(row, minlength=7).tolist() for row in codes
    ]
