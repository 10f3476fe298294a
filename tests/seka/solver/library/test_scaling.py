"""A shipped solution at other stakes."""

import numpy as np
import pytest

from cardodds import seka
from cardodds.seka.rules.moves import MAX_AMOUNT, amount_of, is_sized, move_of
from cardodds.seka.solver.library.scaling import scaled
from cardodds.seka.solver.library.shipped import Entry
from cardodds.seka.strategy.tree import NO_LIMIT
from helpers import read_log, twin_rules
from twins import seka as twin

PRESET = seka.Rules.load("russian")
pytestmark = pytest.mark.parametrize("ante", [5, 15, 20, 23, 100_000])


@pytest.fixture(scope="module")
def original():
    return Entry("russian", 2).read()


def at_ante(ante):
    return seka.Rules.load(PRESET, ante=ante, max_bet=10 * ante)


def paired_amounts(old_codes, new_codes):
    """Return each amount of chips among some moves, with what it has become."""
    assert np.array_equal(move_of(new_codes), move_of(old_codes))
    has_chips = is_sized(move_of(old_codes)) & (amount_of(old_codes) != MAX_AMOUNT)
    old = amount_of(old_codes[has_chips]).tolist()
    new = amount_of(new_codes[has_chips]).tolist()
    return set(zip(old, new))


def doublings_left(amount, rules):
    doublings = 0
    while amount * 2 ** (doublings + 1) <= rules.max_bet:
        doublings += 1
    return doublings


def test_bets_are_in_proportion_and_leave_as_many_doublings(original, ante):
    rules = at_ante(ante)
    blueprint = scaled(original, PRESET, rules)
    pairs = paired_amounts(original.moves, blueprint.moves)
    assert len(pairs) > 11
    for old, new in pairs:
        assert ante <= new <= rules.max_bet
        assert abs(new - old * ante / PRESET.ante) <= 1
        assert doublings_left(new, rules) == doublings_left(old, PRESET)


def test_an_edge_takes_no_bet_that_leaves_fewer_doublings_than_its_limit_did(original, ante):
    rules = at_ante(ante)
    edges = scaled(original, PRESET, rules).tree.edges
    for old, new in paired_amounts(original.tree.edges["limit"], edges["limit"]):
        assert doublings_left(new, rules) == doublings_left(old, PRESET)


def test_sizes_stacks_and_replay_pots_are_in_proportion(original, ante):
    blueprint = scaled(original, PRESET, at_ante(ante))
    for field in ("stacks", "pot"):
        old = original.tree.roots[field]
        new = blueprint.tree.roots[field]
        is_limited = old < NO_LIMIT
        assert old[is_limited].any()
        assert np.array_equal(new[~is_limited], old[~is_limited])
        assert (abs(new[is_limited] - old[is_limited] * ante / PRESET.ante) < 1).all()

    for old_sizes, new_sizes in zip(original.sizes, blueprint.sizes, strict=True):
        assert (new_sizes[0], new_sizes[-1]) == ("min", "max")
        for old in map(int, old_sizes[1:-1]):
            assert min(abs(int(new) - old * ante / PRESET.ante) for new in new_sizes[1:-1]) <= 1


@pytest.mark.parametrize("depth", [None, 8])
def test_it_plays_legally_and_makes_the_same_moves_with_the_same_cards(ante, depth, tmp_path):
    def moves_by_hand(rules):
        log = tmp_path / f"{rules.ante}.jsonl"
        stack = depth and depth * rules.ante
        table = {"players": 3, "stack": stack, "rules": rules, "seed": 1, "threads": 1}
        seka.simulate("expert", hands=150, log=log, **table)
        records = read_log(log)
        for record in records:
            twin.replay(record, twin_rules(rules))
        return [[move["move"] for move in record["moves"]] for record in records]

    pairs = zip(moves_by_hand(PRESET), moves_by_hand(at_ante(ante)), strict=True)
    alike = np.mean([old == new for old, new in pairs])
    assert alike >= 0.97  # rounding may change a few
