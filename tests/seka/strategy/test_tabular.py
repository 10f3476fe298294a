"""The digest of a tabular policy."""

from dataclasses import replace

import numpy as np
import pytest

from cardodds import seka
from cardodds.seka.solver.heads_up.equilibrium import equilibrium


@pytest.fixture(scope="module")
def policy():
    rules = seka.Rules(lowest="T", max_bet=20, rounds=1)
    return equilibrium(rules, ("min", "max"), 1.0, lambda share: None, 1)


def test_the_digest_covers_the_buckets(policy):
    assert replace(policy).digest == policy.digest
    assert replace(policy, bucket=np.roll(policy.bucket, 1)).digest != policy.digest


@pytest.mark.parametrize(
    ("part", "field"),
    [("nodes", "blind"), ("edges", "limit"), ("edges", "next"), ("roots", "worth")],
)
def test_the_digest_covers_the_tree(policy, part, field):
    records = getattr(policy.tree, part).copy()
    records[field][0] += 1
    changed = replace(policy, tree=policy.tree._replace(**{part: records}))
    assert changed.digest != policy.digest
