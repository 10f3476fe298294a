"""A repeated line is a fault in `check` and counts once elsewhere; a coincidence is neither."""

from random import Random

import pytest
from logged_hands import RELEASED, faults, played, write_log

from cardodds import golf, seka
from helpers import read_log


def records_of(game, count):
    states = (game.State.deal(1, number) for number in range(1, count + 1))
    return [
        played(state, Random(number)).record | {"hand": number}
        for number, state in enumerate(states, 1)
    ]


def each_line_twice(records):
    return [record for record in records for _ in range(2)]


def unnamed(records):
    return [record | {"hand": None} for record in records]


def own_cards_only(hand, cards="Ah Kh 7d"):
    return {"hand": hand, "dealt": [cards, "xx xx xx"], "moves": [{"move": "fold"}]}


def repeated_lines(folder, game, records):
    found = faults(folder, game, records)
    assert {kind for _, kind, _ in found} <= {"repeat"}
    return [line for line, _, _ in found]


@pytest.mark.parametrize("prepare", [list, unnamed])
@pytest.mark.parametrize("game", [golf, seka])
def test_every_second_copy_is_a_fault(tmp_path, game, prepare):
    records = prepare(records_of(game, 10))
    assert repeated_lines(tmp_path, game, each_line_twice(records)) == list(range(2, 21, 2))
    assert repeated_lines(tmp_path, game, records * 3) == list(range(11, 31))


def test_one_repeat_is_found_far_from_its_original_whatever_the_server_adds(tmp_path):
    records = records_of(seka, 10)
    resent = dict(reversed(records[2].items())) | {"written_at": "21:30"}
    assert faults(tmp_path, seka, [*records, resent]) == [
        (11, "repeat", "this hand is a repeat of line 3")
    ]


def test_a_log_of_ones_own_cards_is_caught_when_doubled(tmp_path):
    records = [own_cards_only(hand) for hand in range(1, 4)]
    assert repeated_lines(tmp_path, seka, each_line_twice(records)) == [2, 4, 6]
    assert repeated_lines(tmp_path, seka, records * 2) == [4, 5, 6]


def test_hands_that_merely_look_alike_are_not_repeats(tmp_path):
    first, second, third = unnamed(records_of(seka, 3))
    unseen = own_cards_only(None, "xx xx xx")
    two_evenings = [own_cards_only(1), own_cards_only(2), own_cards_only(1)]
    two_tables = [unseen | {"hand": 1, "table": table} for table in "ab"]
    for records in (
        [first, second, third, first],  # heads-up, a deal comes twice in a few thousand hands
        [first | {"hand": 1}, first | {"hand": 2}],
        [unseen] * 50,
        [own_cards_only(None)] * 2,
        [*two_evenings, own_cards_only(2, "9s 8s 7s")],
        two_tables,
    ):
        assert faults(tmp_path, seka, records) == []


@pytest.mark.parametrize(
    ("game", "name"), [(golf, "golf-matches-log-1.jsonl"), (seka, "seka-play-log-1.jsonl")]
)
def test_a_series_is_followed_past_its_repeats(tmp_path, game, name):
    records = read_log(RELEASED / name)
    meta = game.check(write_log(tmp_path, each_line_twice(records))).meta
    assert (meta["kinds"], meta["followed"]) == ({"repeat": len(records)}, 2)


@pytest.mark.parametrize("game", [golf, seka])
def test_audit_counts_a_repeat_once(tmp_path, game):
    records = records_of(game, 120)
    once = game.audit(write_log(tmp_path, records))
    twice = game.audit(write_log(tmp_path, each_line_twice(records)))
    assert twice.rows == once.rows
    assert (twice.meta["hands"], twice.meta["repeats"], twice.meta["faults"]) == (120, 120, 0)


@pytest.mark.parametrize(
    ("game", "options"), [(golf, {}), (seka, {"against": "odds", "sizes": "min,max"})]
)
def test_review_counts_a_repeat_once(tmp_path, game, options):
    records = records_of(game, 3)
    once, twice = (
        game.review(write_log(tmp_path, log), seat=1, seed=1, threads=1, **options)
        for log in (records, records * 2)
    )
    assert (twice.rows, twice.details) == (once.rows, once.details)
    assert "Lines left out because they repeat an earlier hand: 3." in twice.notes
