"""What strategies see: the table, and no hidden card."""

import logging
import random
from itertools import groupby

import pytest

from cardodds import InputError, batch, golf
from helpers import GOLF_EXAMPLE, ROOT, near, read_log, twin_rules
from twins import golf as twin

TABLE_EXAMPLE = str(ROOT / "docs" / "examples" / "golf_table_strategy.py")
STRATEGIES = [
    *dict.fromkeys(row["strategy"] for row in golf.strategies().rows),
    GOLF_EXAMPLE,
    TABLE_EXAMPLE,
]
TABLES = [(2, {"target": 30}), (4, {"peek": 3, "forget": 0.3, "holes": 2}), (7, {"holes": 2})]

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


def with_other_hidden_cards(state, dice):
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
    dice.shuffle(cards)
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
    rules, log, dice = golf.Rules(**settings), tmp_path / "log.jsonl", random.Random(1)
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
            odds, other = golf.policy(strategy, state), with_other_hidden_cards(state, dice)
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


def test_reading_the_table_changes_no_result_and_is_mentioned_once(caplog):
    from runpy import run_path

    blind = run_path(GOLF_EXAMPLE)["strategy"]

    def seeing(view):
        return view.seat and blind(view)

    with caplog.at_level(logging.WARNING, "cardodds"):
        rows = golf.compare([seeing, GOLF_EXAMPLE], deals=2500, seed=1).rows
    assert (rows[0]["edge"], rows[0]["edge_se"]) == (0, 0)
    assert caplog.text.count("reads the table") == 1


def mixer(view):
    assert view.totals is None
    return (
        ("reject", view.targets[0])
        if view.drawn
        else {"draw": view.seat / 4, ("flip", view.targets[0]): 1 - view.seat / 4}
    )


def test_a_function_that_reads_the_table_mixes_by_the_seed_on_any_threads(tmp_path):
    one, three = (
        golf.simulate(mixer, hands=2500, seed=1, threads=n, log=tmp_path / f"{n}.jsonl")
        for n in (1, 3)
    )
    assert (
        one.rows == three.rows
        and (tmp_path / "1.jsonl").read_bytes() == (tmp_path / "3.jsonl").read_bytes()
    )
    moves = [move for record in read_log(tmp_path / "1.jsonl") for move in record["moves"]]
    draws = [sum("drawn" in move for move in moves[seat::2]) / 10_000 for seat in range(2)]
    assert draws == pytest.approx([0.25, 0.5], abs=0.02)
    assert (
        golf.deal(mixer, seed=1, hand=2222).meta["record"] == read_log(tmp_path / "1.jsonl")[2221]
    )


def test_it_works_with_checkpoints_and_in_plans(tmp_path):
    options = {"seed": 1, "checkpoint": tmp_path / "run.json"}
    golf.simulate([TABLE_EXAMPLE, "chart"], matches=40, **options)
    whole = golf.simulate([TABLE_EXAMPLE, "chart"], matches=90, seed=1).rows
    assert golf.simulate([TABLE_EXAMPLE, "chart"], matches=90, **options).rows == whole
    with pytest.raises(InputError, match="checkpoint"):
        golf.simulate([TABLE_EXAMPLE, "chart"], matches=90, totals=[1, 0], **options)
    plan = f"command = 'golf simulate'\nseed = 1\nmatches = 90\nstrategies = ['{TABLE_EXAMPLE}', 'chart']\n"
    (tmp_path / "plan.toml").write_text(plan + "totals = [0, 0]\n")
    assert [row["win_share"] for row in batch(tmp_path / "plan.toml").rows] == [
        row["win_share"] for row in whole
    ]


def test_a_mistake_during_play_names_its_line_and_position():
    def careless(view):
        return ("flip", view.targets[0]) if len(view.history) < 5 else ("keep", "unknown")

    with pytest.raises(
        InputError, match=r"line \d+: \('keep', 'unknown'\) is not a legal move.*seat=2, opponents="
    ):
        golf.simulate(careless, hands=10)


def test_a_match_can_start_part_way():
    assert near(
        golf.simulate(matches="200k", totals="44,31", seed=1).rows[0],
        "win_share",
        0.121,
        slack=0.0005,
    )
    (row,) = golf.compare(["lookahead", "flip"], matches=2000, totals=[49, -200], seed=1).rows
    assert row["win_share"] == 0.5  # each takes the hopeless seat once
    with pytest.raises(InputError, match="needs --matches"):
        golf.simulate(totals="44,31")
