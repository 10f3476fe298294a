"""Hypothesis strategies for Seka's rules."""

from hypothesis import strategies as st

from cardodds import seka


@st.composite
def scoring_rules(draw, lowest="7777652"):
    """Draw rules of scoring. A rank that `lowest` repeats is more often the deck's lowest."""
    points = st.dictionaries(st.sampled_from("789TJQKA"), st.integers(1, 40), max_size=2)
    return seka.Rules(
        lowest=draw(st.sampled_from(lowest)),
        joker=draw(st.sampled_from(["6c", "7c", "Qh", "As", None])),
        joker_in_trips=draw(st.sampled_from(["rank", "eleven"])),
        trips=draw(st.sampled_from(["always", "tiebreak", "never"])),
        trips_points=draw(points),
        pair_points=draw(points),
    )


@st.composite
def house_rules(draw, antes=(1, 5, 10, 333_333)):
    """Draw rules of betting, extreme ones included."""
    ante = draw(st.sampled_from(antes))
    return seka.Rules.load(
        draw(st.sampled_from(["classic", "svara", "seka36"])),
        ante=ante,
        max_bet=draw(st.sampled_from([ante, 3 * ante, min(25 * ante, 10**6), None])),
        blinds=draw(st.booleans()),
        rounds=draw(st.sampled_from([1, 2, 3, 10])),
        call=draw(st.sampled_from(["full", "difference"])),
        ties=draw(st.sampled_from(["split", "replay"])),
        buy_in=draw(st.sampled_from([0, 0.29, 0.5, 1, "share"])),
        rake_percent=draw(st.sampled_from([0, 2.5, 29, 100])),
        rake_cap=draw(st.sampled_from([None, 0, 7])),
        first_blind=draw(st.sampled_from([0.5, 1, 1.3])),
        blind_growth=draw(st.sampled_from([1.5, 1, 2])),
        showdown=draw(st.sampled_from(["open", "called", "pairwise"])),
    )


def stacks(rules, players):
    """Draw None, or stacks that may run out at the ante, in the betting, or not at all."""
    depth_in_antes = st.sampled_from([1, 2, 4, 12, 40])
    stack = depth_in_antes.flatmap(lambda antes: st.integers(1, antes * rules.ante))
    for_some_seats = st.lists(stack, min_size=1, max_size=players)
    for_every_seat = st.lists(stack, min_size=players, max_size=players)
    return st.none() | for_some_seats | for_every_seat
