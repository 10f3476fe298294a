"""Users' functions that see the table."""

import pickle
from functools import cache
from pathlib import Path
from runpy import run_path

import pytest

from cardodds import InputError, batch, seka
from cardodds.game.callbacks import CallbackPolicy
from cardodds.seka.simulator import callbacks
from helpers import SEKA_READER, read_log

SMALL = seka.Rules(max_bet=40, rounds=2)


def tight(view):
    return "stay" if view.beats > view.price + 0.3 else "fold"


def tight_in_any_seat(view):
    return view.seat and tight(view)


def tight_with_any_cards(view):
    return view.cards and tight(view)


def figures(report):
    return [{name: cell for name, cell in row.items() if name != "strategy"} for row in report.rows]


@pytest.mark.parametrize("live", [tight_in_any_seat, tight_with_any_cards])
def test_asking_in_play_equals_the_table_of_the_same_function(live):
    for options in (
        {"players": 4, "rules": "russian"},
        {"players": 3, "stack": "35,200", "rotate": True},
    ):
        one, other = (
            seka.simulate([each, "random"], hands=1500, seed=1, **options) for each in (live, tight)
        )
        assert figures(one) == figures(other)
    one, other = (
        seka.exploit(each, rules=seka.Rules(max_bet=20, rounds=1)) for each in (live, tight)
    )
    losses = [row["loss"] for row in other.rows]
    assert [row["loss"] for row in one.rows] == pytest.approx(losses)
    assert one.notes == other.notes


@pytest.mark.parametrize(
    "options",
    [{"players": 4, "rules": "svara"}, {"players": 5, "stack": "40,90", "rules": "russian"}],
)
def test_a_function_is_shown_what_the_state_shows(tmp_path, options):
    shown = set()

    def watcher(view):
        if view.seat and view.holding and view.cards:
            shown.add(view)
        return {"join": 0.5, "decline": 0.5} if "join" in view.legal else {"stay": 0.9, "fold": 0.1}

    seka.simulate(
        [watcher, "random", watcher],
        rotate=False,
        hands=150,
        seed=1,
        log=tmp_path / "log.jsonl",
        **options,
    )
    expected = set()
    for record in read_log(tmp_path / "log.jsonl"):
        state = seka.State.deal(
            1,
            record["hand"],
            players=options["players"],
            stacks=options.get("stack"),
            rules=options["rules"],
        )
        for move in (
            move for deal in (record, *record.get("replays", [])) for move in deal["moves"]
        ):
            state = (
                state.after("look") if "look" in state.legal and move["move"] != "blind" else state
            )
            if state.seat != 2 and state.view().holding:
                expected.add(state.view())
            state = state.after(move)
    assert shown == expected and len(shown) > 500


def test_a_function_may_remember_its_answers():
    reader = run_path(SEKA_READER)["strategy"]
    one, other = (
        seka.simulate(each, players=3, hands=3000, seed=1) for each in (reader, cache(reader))
    )
    assert one.rows == other.rows


def test_threads_checkpoints_and_forgetting_change_nothing(tmp_path, monkeypatch):
    def play(hands=20_000, **options):
        return seka.simulate(
            [SEKA_READER, "aggressive"], players=3, hands=hands, seed=1, **options
        ).rows

    whole = play(threads=1)
    play(7000, checkpoint=tmp_path / "run.json")
    monkeypatch.setattr(callbacks, "SLOTS", 4096)
    assert play(threads=3) == play(checkpoint=tmp_path / "run.json") == whole


def test_a_checkpoint_notices_a_changed_function(cli):
    Path("mine.py").write_text(Path(SEKA_READER).read_text())
    assert cli("seka simulate -s mine.py --hands 99 --checkpoint run.json").code == 0
    Path("mine.py").write_text(Path(SEKA_READER).read_text().replace("0.6", "0.7"))
    assert "another run" in cli("seka simulate -s mine.py --hands 999 --checkpoint run.json").error


def test_it_works_in_a_plan_and_in_compare(tmp_path):
    (tmp_path / "plan.toml").write_text(
        f'command = "seka compare"\nstrategy = ["{SEKA_READER}:respect={{r}}", "odds"]\n'
        "deals = 500\nseed = 1\n[sweep]\nr = [0, 5]"
    )
    singles = [
        seka.compare([f"{SEKA_READER}:respect={r}", "odds"], deals=500, seed=1).rows[0]["edge"]
        for r in (0, 5)
    ]
    assert [row["edge"] for row in batch(tmp_path / "plan.toml").rows] == singles and singles[
        0
    ] != singles[1]


def test_it_says_once_why_it_is_slower(cli):
    Path("mine.py").write_text("def strategy(view):\n    return view.cards and 'stay'")
    assert cli("seka simulate -s mine.py --hands 5k").err.count("reads its cards") == 1
    assert cli(f"seka simulate -s {SEKA_READER} -s random --hands 5k").err.count("more slowly") == 1
    assert cli(f"seka simulate -s {SEKA_READER} --hands 5k").err == ""


def test_a_fault_is_reported_with_its_line_and_position(cli):
    Path("mine.py").write_text(
        "def strategy(view):\n    if view.seat == 2 and view.bet:\n"
        "        return 'open'\n    return 'stay'"
    )
    assert "mine.py, line 3: 'open' is not a legal move" in (
        error := cli("seka simulate -s mine.py").error
    )
    assert "seat 2 after 'bet=10'" in error


def test_it_cannot_go_to_a_cluster():
    with pytest.raises(InputError, match="--scheduler"):
        pickle.dumps(CallbackPolicy(tight_in_any_seat))


def test_exploit_says_when_suits_matter():
    def likes_hearts(view):
        return "stay" if view.cards[0][1] == "h" else "fold"

    notes = seka.exploit(likes_hearts, rules=seka.Rules(max_bet=10, rounds=1)).notes
    assert any("equal worth differently" in note for note in notes)
