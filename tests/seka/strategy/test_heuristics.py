"""The parameters of the strategies that follow a rule."""

import pytest

from cardodds import InputError, seka


@pytest.mark.parametrize("name", ["threshold", "aggressive", "odds"])
@pytest.mark.parametrize(
    ("size", "bet", "raised"), [("min", 10, 30), ("25", 25, 30), ("45", 45, 45), ("max", 100, 100)]
)
def test_it_bets_and_raises_its_size_where_that_is_legal(name, size, bet, raised):
    start, spec = (
        seka.State.of(["Ah Ad Ac", "Ks Kd Kc"], rules=seka.Rules(blinds=False)),
        f"{name}:size={size}",
    )
    assert seka.policy(spec, start) == {("bet", bet): 1}
    assert seka.policy(spec, start.after(("bet", 15))) == {("raise", raised): 1}
    short = seka.State.of(["Ah Ad Ac", "Ks Kd Kc"], stacks=[30, 500], rules=start.rules)
    assert seka.policy(spec, short) == {("bet", min(bet, 20)): 1}


@pytest.mark.parametrize("size", ["any", "0", "min+max"])
def test_a_bad_size(size):
    with pytest.raises(InputError, match="min, max or an amount"):
        seka.simulate(f"odds:size={size}")
