"""`play --log` appends each evening to one log, which `check` and `review` still accept."""

import errno
import io
import os
import sys
from pathlib import Path

import pytest

from cardodds.files import exclusive_lock
from helpers import csv_rows, read_log

SEKA = "seka play --against caller --max-bet 20 --rounds 1"
FOLDING = "fold\n" * 20
FLIPPING = "".join(f"flip {slot}\n" for slot in range(1, 5)) * 2


@pytest.fixture
def evening(cli, monkeypatch):
    """Play two hands with these moves, and log them in me.jsonl."""

    def play(command, typed):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        return cli(f"{command} --hands 2 --coach off --seed 1 --threads 1 --log me.jsonl")

    return play


@pytest.mark.parametrize(
    ("command", "typed", "key", "numbers", "review"),
    [
        (SEKA, FOLDING, "hand", [1, 2, 3, 4], "--against caller"),
        (f"{SEKA} --stack 100", FOLDING, "session", [1, 1, 2, 2], "--against caller"),
        ("golf play --against flip", FLIPPING, "match", [1, 1, 2, 2], "--goal score"),
    ],
    ids=["endless", "stacks", "golf"],
)
def test_a_second_evening_is_appended(cli, evening, command, typed, key, numbers, review):
    game = command.split()[0]
    review = f"{game} review me.jsonl --player 1 --seed 1 --format csv {review}"
    assert evening(command, typed).code == 0
    first_log = Path("me.jsonl").read_text()
    first_review = cli(review).rows
    assert evening(command, typed).code == 0
    assert Path("me.jsonl").read_text().startswith(first_log)
    assert [hand[key] for hand in read_log("me.jsonl")] == numbers
    assert cli(f"{game} check me.jsonl --format csv").rows == []
    assert len(cli(review).rows) == 2 * len(first_review) > 0
    assert os.listdir() == ["me.jsonl"]


def test_a_log_in_use_is_refused_before_any_hand(evening):
    with exclusive_lock("me.jsonl"):
        assert "another run is writing me.jsonl" in evening(SEKA, FOLDING).error


@pytest.mark.parametrize("content", [b"shopping list\n", '{"hand": 1}\n'.encode("utf-16-le")])
def test_a_file_that_is_no_log_is_left_alone(evening, content):
    Path("me.jsonl").write_bytes(content)
    assert "cannot append to me.jsonl" in evening(SEKA, FOLDING).error
    assert Path("me.jsonl").read_bytes() == content


def test_a_full_disk_ends_the_evening_with_its_review(evening, monkeypatch):
    def refuse(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", refuse)
    result = evening(f"{SEKA} --format csv", FOLDING)
    assert result.code == 2 and "cannot write me.jsonl: No space left" in result.err
    review = csv_rows(result.out[result.out.index("hand,seat") :])
    assert {row["hand"] for row in review} == {"1"}
    assert Path("me.jsonl").read_text() == ""
