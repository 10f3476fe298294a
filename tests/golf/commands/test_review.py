"""`golf review`."""

import json

import pytest

from cardodds import InputError, Interrupted, golf
from helpers import ROOT, read_log


def write(path, *states, **more):
    path.write_text("".join(json.dumps(state.record | more) + "\n" for state in states))
    return path


def last_turn(move, cards=("AA2K", "477K")):
    """Seat 2 ends with a choice of the 3 on the pile, its own 4, or a draw."""
    state = golf.State.of(cards, "3")
    for slot in (1, 4, 2, 3, 3, 2, 4):
        state = state.after(("flip", slot))
    return state.after(move)


def test_better_strategies_cost_less(tmp_path):
    names, log = ["flip", "threshold", "expert", "lookahead"], tmp_path / "log.jsonl"
    golf.simulate(names, hands=60, rotate=True, log=log, seed=1)
    reports = [golf.review(log, player=player, hands=40) for player in (1, 2, 3, 4)]
    flip, threshold, expert, lookahead = (
        report.details["Summary"][0]["cost_a_hand"] for report in reports
    )
    assert flip > 3 * threshold > 9 * max(expert, lookahead) and lookahead < 0.3
    rows, (summary,) = reports[0].rows, reports[0].details["Summary"]
    assert (summary["hands"], summary["decisions"], len(rows)) == (40, 160, 160)
    assert [row["cost"] for row in rows] == pytest.approx(
        sorted((row["cost"] for row in rows), reverse=True)
    )
    assert flip == pytest.approx(sum(row["cost"] for row in rows) / 40)
    assert all(read_log(log)[row["hand"] - 1]["players"][row["seat"] - 1] == 1 for row in rows)


@pytest.mark.parametrize(
    ("goal", "best", "cost"), [("score", "take 4", 1), ("hand", "draw", 15 / 86)]
)
def test_a_cost_is_the_gap_in_advice(tmp_path, goal, best, cost):
    log = write(tmp_path / "log.jsonl", last_turn({"move": "flip", "slot": 1}))
    rows = golf.review(
        log, seat=2, goal=goal, seed=1, **({"samples": 500} if goal == "hand" else {})
    ).rows
    (row,) = (row for row in rows if row["step"] == 8)
    assert (row["move"], row["best"], row["cost"], row["cost_se"]) == (
        "flip 4",
        best,
        pytest.approx(cost),
        0,
    )


def test_it_uses_only_what_the_player_knew(tmp_path):
    def first_moves(cards):
        state = golf.State.of(cards, "3", forgot=[[2], []], rules=golf.Rules(forget=0.5))
        for slot in (1, 1, 2, 2, 3, 3, 4, 4):
            state = state.after(("flip", slot))
        return [
            row
            for row in golf.review(write(tmp_path / "log.jsonl", state), seat=1).rows
            if row["step"] == 1
        ]

    assert (
        first_moves(["9KKK", "AA22"])
        == first_moves(["9QJT", "5678"])
        != first_moves(["8KKK", "AA22"])
    )


@pytest.mark.parametrize("options", [{}, {"goal": "hand", "samples": 100, "hands": 3}])
def test_a_stock_that_runs_out_leaves_every_move_a_value(tmp_path, options):
    golf.simulate(
        players=12, hands=25, rules=golf.Rules(decks=1), log=tmp_path / "log.jsonl", seed=1
    )
    costs = [
        row["cost"] for row in golf.review(tmp_path / "log.jsonl", seat=12, seed=1, **options).rows
    ]
    assert len(costs) >= 12 and all(0 <= cost < 20 for cost in costs)


def test_matches_are_followed_from_hand_to_hand(tmp_path):
    """A hand with its totals given is graded as it is after the hands that made them."""
    rules, log = golf.Rules(target=45), tmp_path / "log.jsonl"
    golf.simulate(["random", "lookahead"], matches=1, totals="3,9", rules=rules, log=log, seed=2)
    first, second, *_ = read_log(log)
    totals = [9 + first["scores"][1], 3 + first["scores"][0]]
    (tmp_path / "one.jsonl").write_text("\n" + json.dumps(second | {"totals": totals}))
    options = {"player": 1, "goal": "match", "samples": 600, "seed": 1}
    followed = [row for row in golf.review(log, hands=2, **options).rows if row["hand"] == 2]
    assert followed == golf.review(tmp_path / "one.jsonl", **options).rows and any(
        row["cost"] for row in followed
    )
    (tmp_path / "one.jsonl").write_text(json.dumps(second))
    with pytest.raises(InputError, match="line 1: --goal match needs"):
        golf.review(tmp_path / "one.jsonl", **options)


def test_a_log_of_matches_is_judged_by_the_match(tmp_path):
    """Seat 2 takes a sure 3 against a finished 2, in the last hand of a level match."""
    last_hand = last_turn(("take", 1))
    log = write(tmp_path / "log.jsonl", last_hand, match=1, hand=1, rules="classic holes=1")

    def last_move(**options):
        report = golf.review(log, seat=2, seed=1, threads=1, **options)
        (row,) = (row for row in report.rows if row["step"] == 8)
        return report.meta["options"]["goal"], row["best"], row["cost"]

    assert last_move(samples=100) == ("match", "draw", pytest.approx(15 / 86))
    assert last_move(goal="score") == ("score", "take 4", 0)
    write(log, last_hand)
    assert last_move() == ("score", "take 4", 0)
    with pytest.raises(InputError, match="--samples matters only"):
        last_move(samples=100)


def test_a_match_with_a_wrong_score_spoils_no_other(tmp_path):
    golf.simulate(
        ["random", "lookahead"],
        matches=2,
        rules=golf.Rules(holes=2),
        log=tmp_path / "log.jsonl",
        seed=2,
    )
    first, *rest = read_log(tmp_path / "log.jsonl")
    (tmp_path / "log.jsonl").write_text(
        "\n".join(map(json.dumps, [first | {"scores": [99, 99]}, *rest]))
    )
    report = golf.review(tmp_path / "log.jsonl", player=1, goal="match", samples=100, seed=1)
    assert {row["line"] for row in report.rows} == {3, 4}
    assert "The first is on line 1: scores" in str(
        report.notes
    ) and "could not be graded: 1." in str(report.notes)


def test_faulty_hands_are_left_out_and_named(cli, tmp_path):
    log = write(tmp_path / "log.jsonl", last_turn(("take", 1)), players=["Ann", "Bob"])
    log.write_text("oops\n" + log.read_text())
    result = cli("golf review log.jsonl --player Bob --format csv")
    assert ",".join(result.rows[0]).startswith("hand,seat,step,move,best,cost,cost_se,verdict,")
    assert {row["seat"] for row in result.rows} == {
        "2"
    } and "line 1: the line is not JSON" in result.err
    assert (
        "no good hand with a player 'Cy'; the last one has players"
        in cli("golf review log.jsonl --player Cy").error
    )
    assert "--seat or --player" in cli("golf review log.jsonl").error
    assert "cannot be used together" in cli("golf review log.jsonl --seat 1 --player 1").error


def test_it_shows_progress_and_keeps_its_rows_when_interrupted():
    def stop_half_way(share):
        if share >= 0.5:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stopped:
        golf.review(
            ROOT / "tests" / "released" / "golf-log-1.jsonl", seat=1, progress=stop_half_way
        )
    assert {(row["hand"], row["complete"]) for row in stopped.value.report.rows} == {(1, False)}


def test_cards_that_the_player_never_saw_play_no_part(tmp_path):
    golf.simulate(["lookahead", "flip"], hands=1, log=tmp_path / "log.jsonl", seed=1)
    [hand] = read_log(tmp_path / "log.jsonl")
    whole = golf.review(tmp_path / "log.jsonl", seat=1).rows
    hand["dealt"][1][hand["moves"][-1]["slot"] - 1] = "xx"
    (tmp_path / "log.jsonl").write_text(json.dumps(hand))
    assert golf.review(tmp_path / "log.jsonl", seat=1).rows == whole
