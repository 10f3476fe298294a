"""`expert`, `advise` and the chart."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardodds import InputError, golf
from helpers import near, twin_rules
from twins import golf as twin


def test_expert_beats_lookahead_heads_up():
    (hands,) = golf.compare(["expert", "lookahead"], deals="100k", seed=11).rows
    (matches,) = golf.compare(["expert", "lookahead"], matches="20k", seed=12).rows
    assert hands["edge"] - 3 * hands["edge_se"] > 0.35
    assert matches["win_share"] - 3 * matches["win_share_se"] > 0.53


@pytest.mark.slow
@pytest.mark.parametrize("players", [3, 4, 7, 8, 28])
def test_expert_is_no_worse_at_larger_tables(players):
    (row,) = golf.compare(
        "expert", field="lookahead", players=players, deals=240_000 // players, seed=13
    ).rows
    assert row["edge"] > -row["edge_se"]


@pytest.mark.parametrize(
    "settings",
    [{"peek": 0}, {"peek": 4, "forget": 0.3}, {"values": {"K": -3}, "triples": "pair", "decks": 3}],
)
def test_expert_wins_under_house_rules(settings):
    (row,) = golf.compare(
        ["expert", "lookahead"], deals="40k", rules=golf.Rules(**settings), seed=14
    ).rows
    assert row["edge"] > 3 * row["edge_se"]


@given(
    st.permutations("A23456789TJQK" * 4),
    st.booleans(),
    st.booleans(),
    st.integers(0, 44),
    st.sampled_from(["zero", "pair"]),
)
def test_the_last_turn_matches_brute_force(deck, remembers, has_drawn, out, triples):
    rules = golf.Rules(triples=triples)
    up, known, top, drawn, seen = (
        deck[:3],
        deck[3:4] * remembers,
        deck[4],
        deck[5] if has_drawn else None,
        deck[6 : 6 + out],
    )
    rows = golf.advise(up=up, known=known, top=top, drawn=drawn or "", seen=seen, rules=rules).rows
    expected = twin.last_turn_values(up, known, top, drawn, seen, twin_rules(rules))
    assert {(row["move"], row["target"] or ""): row["value"] for row in rows} == pytest.approx(
        expected, abs=1e-12
    )
    assert [round(row["value"], 8) for row in rows] == sorted(
        round(row["value"], 8) for row in rows
    )
    assert {row["method"] for row in rows} == {"exact"}


def test_earlier_turns_count_the_cards_that_are_out():
    def value_of_keeping_the_nine(**more):
        rows = golf.advise(up="2", known="9 K", top="Q", **more).rows
        assert {row["method"] for row in rows} == {"lookahead"}
        return next(row["value"] for row in rows if (row["move"], row["target"]) == ("flip", "9"))

    assert value_of_keeping_the_nine(seen="9", opponents=["9 9"]) > value_of_keeping_the_nine() + 2


@pytest.mark.parametrize(
    ("position", "move"),
    [
        ({"up": "Q K", "known": "K K", "top": "5", "seen": "Q Q Q"}, ("flip", "K")),
        ({"up": "Q K", "known": "K K", "top": "Q", "seen": "Q Q"}, ("draw", None)),
        ({"up": "Q K", "known": "Q K", "top": "K", "seen": "Q Q"}, ("take", "Q")),
    ],
)
def test_no_later_turn_pairs_a_rank_that_is_all_out(position, move):
    values = {(row["move"], row["target"]): row["value"] for row in golf.advise(**position).rows}
    assert values[move] >= 10 - 1e-9


@pytest.mark.parametrize(
    ("position", "message"),
    [
        ({"up": "2 3 4 5", "top": "6"}, "at most 3"),
        ({"up": "2 3 4", "known": "5 6", "top": "6"}, "make 5 cards"),
        ({"known": "2 3 4", "top": "6"}, "--peek"),
        ({"up": "7 7", "top": "7", "seen": "7 7"}, "7 appears 5 times"),
        ({"up": "7"}, "--top"),
        ({"up": "7", "top": "2", "opponents": ["3 4 5"]}, "shows 1 or 2"),
    ],
)
def test_impossible_positions(position, message):
    with pytest.raises(InputError, match=message):
        golf.advise(**position)


@pytest.mark.slow
def test_following_the_printed_chart_loses_what_it_says():
    """A twin of the chart, written from its printed instructions alone."""
    report = golf.solve(deals="300k", seed=1)
    rows = {row["give_up"].removesuffix(" or less"): row for row in report.rows}
    turns = [
        {name: rows["unknown"][f"{name}_{n}"] for name in ("give_up_from", "turn_up_to")}
        for n in (1, 2, 3, 4)
    ]
    assert [[{"turn": n, **turn} for n, turn in enumerate(turns, 1)]] == list(
        report.details.values()
    )
    assert "leave out the card that you would give up" in report.notes[0]

    def cost(view, rank, beside):
        return view.values[rank] * {0: 1, 1: -1}.get(beside.count(rank), 0)

    def without(cards, rank):
        return (
            [*cards[: cards.index(rank)], *cards[cards.index(rank) + 1 :]]
            if rank in cards
            else cards
        )

    def reader(view):
        held, limits = [*view.up, *view.known], turns[view.turn - 1]
        costs = {rank: cost(view, rank, [*without(held, rank), view.card]) for rank in view.known}
        worst = max(costs, key=costs.get, default=None)
        if worst is None or (view.unknown and costs[worst] < limits["give_up_from"]):
            worst = "unknown"
        row, move = (
            rows[worst if worst == "unknown" else str(max(costs[worst], 0))],
            "keep" if view.drawn else "take",
        )
        if cost(view, view.card, without(held, worst)) <= row[f"{move}_{view.turn}"]:
            return (move, worst)
        alone = {rank: cost(view, rank, without(held, rank)) for rank in view.known}
        best = min(alone, key=alone.get, default=None)
        shows = (
            "unknown"
            if best is None or (view.unknown and alone[best] > limits["turn_up_to"])
            else best
        )
        return ("reject", shows) if view.drawn else "draw"

    (trial,) = golf.compare(reader, field="lookahead", deals="300k", seed=1).rows
    assert trial["edge"] == -report.rows[0]["loss"]
    assert near(report.rows[0], "loss", 0.13)
