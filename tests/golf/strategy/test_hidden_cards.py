"""What strategies see: the table, and no hidden card."""

import random
from itertools import groupby

import pytest

from cardodds import golf
from helpers import GOLF_EXAMPLE, ROOT, read_log, twin_rules
from twins import golf as twin

TABLE_EXAMPLE = str(ROOT / "docs" / "examples" / "golf_table_strategy.py")


STRATEGIES = [
    *dict.fromkeys(row["strategy"] for row in golf.strategies().rows),
    GOLF_EXAMPLE,
    TABLE_EXAMPLE,
]


TABLES = [
    (2, {"target": 30}),
    (4, {"peek": 3, "forget": 0.3, "holes": 2}),
    (7, {"holes": 2}),
    (3, {"jokers": 3, "holes": 2}),
]


every_strategy = pytest.mark.parametrize(
    "strategy", STRATEGIES, ids=lambda name: name.rpartition("/")[2]
)


def decisions(records, seed, rules):
    """Each decision in a log of matches: (the player, the state, the move)."""
    for match, hands in groupby(records, lambda record: record["match"]):
        totals = None
        for record in hands:
            players = record["players"]
            totals = totals or dict(zip(players, record.get("totals", [0] * len(players))))
            by_seat = [totals[player] for player in players]
            state = golf.State.deal(
                seed, record["hand"], players=len(players), rules=rules, match=match, totals=by_seat
            )
            for turn in record["moves"]:
                for move in ["draw"] * ("drawn" in turn) + [(turn["move"], turn["slot"])]:
                    yield players[state.seat - 1], state, move
                    state = state.after(move)
            for player, score in zip(players, state.result):
                totals[player] += score


def with_other_hidden_cards(state, rng):
    """The same public moves, after shuffling every card that the seat to move has not seen."""
    start, seat = state.record, state.seat
    hidden = [
        (other, slot)
        for other in range(1, state.players + 1)
        for slot in state.face_down(other)
        if other != seat or slot not in state.remembered(seat)
    ]
    drawn = [move["drawn"] for move in state.history if "drawn" in move] + [state.drawn] * bool(
        state.drawn
    )
    never_drawn = list(state.stock) if len(drawn) <= 51 - 4 * state.players else []
    cards = [start["dealt"][other - 1][slot - 1] for other, slot in hidden] + never_drawn
    rng.shuffle(cards)
    for (other, slot), card in zip(hidden, cards):
        start["dealt"][other - 1][slot - 1] = card
    other = golf.State.of(
        start["dealt"],
        start["top"],
        forgot=start.get("forgot"),
        totals=state.start.totals,
        rules=state.rules,
    )
    for move in [*state.history, *[("draw", state.drawn)] * bool(state.drawn)]:
        other = other.after(move)
    return other._replace(
        start=other.start._replace(hand=state.start.hand, match=state.start.match)
    )


@every_strategy
@pytest.mark.parametrize(("players", "settings"), TABLES)
def test_the_kernel_moves_as_policy_says_and_no_hidden_card_changes_that(
    tmp_path, strategy, players, settings
):
    rules, log, rng = golf.Rules(**settings), tmp_path / "log.jsonl", random.Random(1)
    totals = [18 - 3 * seat for seat in range(players)]
    golf.simulate(
        [strategy, "random"],
        players=players,
        matches=10,
        totals=totals,
        rules=rules,
        log=log,
        seed=6,
    )
    changed = 0
    for player, state, move in decisions(read_log(log), 6, rules):
        if player == 1:
            odds, other = golf.policy(strategy, state), with_other_hidden_cards(state, rng)
            assert (
                move in odds
                and set(odds) <= set(state.legal)
                and sum(odds.values()) == pytest.approx(1)
            )
            assert other.view() == state.view() and golf.policy(strategy, other) == odds
            changed += other.cards != state.cards
    assert changed >= 35


@pytest.mark.parametrize(("players", "settings"), [*TABLES, (12, {"decks": 1, "holes": 1})])
def test_a_function_is_shown_in_play_what_state_shows(tmp_path, players, settings):
    def fields(view):
        return (*view[:5], view.seat, view.opponents, view.totals, view.pile, str(view.history))

    def spy(view):
        shown.add(fields(view))
        return (
            {("keep", view.targets[0]): 0.5, ("reject", view.targets[-1]): 0.5}
            if view.drawn
            else "draw"
        )

    rules, log, shown = golf.Rules(**settings), tmp_path / "log.jsonl", set()
    golf.simulate([spy, "expert"], players=players, matches=12, rules=rules, log=log, seed=2)
    assert shown == {
        fields(state.view())
        for player, state, _ in decisions(read_log(log), 2, rules)
        if player == 1
    }
    for record in read_log(log):
        twin.replay(record, twin_rules(rules))
