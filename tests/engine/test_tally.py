"""The standard errors give confidence intervals that cover the true value."""

from fractions import Fraction

import numpy as np
import pytest

from cardodds import golf, seka
from cardodds.report import Z95


def ranges(**options):
    return seka.equity(["21+", "21+", "22,30+"], **options).rows[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "truth", "sample"),
    [
        (
            "mean_score",
            207_552 / 10_829,
            lambda **run: golf.simulate("flip", hands=2000, **run).rows[0],
        ),
        (
            "win_share",
            1 / 3,
            lambda **run: seka.simulate("caller", players=3, hands=2000, **run).rows[0],
        ),
        (
            "equity",
            Fraction(6787, 8120),
            lambda **run: seka.equity("AhKh7d", method="sample", samples=2000, **run).rows[0],
        ),
        ("equity", ranges()["equity"], lambda **run: ranges(method="sample", samples=2000, **run)),
        ("edge", 0, lambda **run: golf.compare(["flip", "random"], deals=500, **run).rows[0]),
    ],
    ids=["golf", "seka", "equity", "ranges", "compare"],
)
def test_intervals_cover_the_truth_95_times_in_100(name, truth, sample):
    rows = [sample(seed=seed, threads=1) for seed in range(400)]
    assert (
        0.92 <= np.mean([abs(row[name] - truth) <= Z95 * row[f"{name}_se"] for row in rows]) <= 0.98
    )
