"""The cache of solutions: its limit, what expires, and its lock."""

import logging
import os
import threading
import time
from pathlib import Path

import pytest

from cardodds import cache, seka
from cardodds.seka.solver.storage.cached import cached_solution
from cardodds.seka.strategy.heuristics import fallback_policy

RULES = seka.Rules(max_bet=20, rounds=1)


@pytest.fixture
def solutions(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_writable_folder", cache._writable_folder.__wrapped__)
    monkeypatch.setenv("CARDODDS_CACHE_DIR", str(tmp_path))
    (tmp_path / "solutions").mkdir()
    return tmp_path / "solutions"


def name_of(digit, ending=".npz"):
    return f"expert-{digit * cache.DIGEST_LENGTH}{ending}"


def write(path: Path, days_unused, size=0):
    path.write_bytes(bytes(size))
    os.utime(path, (time.time() - days_unused * 86400,) * 2)


def test_unfinished_solves_and_drafts_expire(solutions):
    for ending in ("-unfinished.npz", ".npz.0123abcd.tmp"):
        write(solutions / name_of("a", ending), 40)
    write(solutions / name_of("b", "-unfinished.npz"), 2)
    cache.solution_path(name_of("c"))
    assert os.listdir(solutions) == [name_of("b", "-unfinished.npz")]


def test_the_least_recently_used_go_until_the_rest_fit(solutions, monkeypatch):
    monkeypatch.setattr(cache, "MAX_SOLUTION_BYTES", 250)
    for digit, days in [("a", 9), ("b", 8), ("c", 7), ("d", 6)]:
        write(solutions / name_of(digit), days, 100)
    write(solutions / "homework.npz", 9, 1000)
    cache.solution_path(name_of("a"))
    assert set(os.listdir(solutions)) == {name_of("a"), name_of("d"), "homework.npz"}


def test_a_new_solution_makes_room_for_itself(solutions, monkeypatch):
    monkeypatch.setattr(cache, "MAX_SOLUTION_BYTES", 250)
    write(solutions / name_of("a"), 1, 100)
    cached_solution(name_of("b", ""), RULES, lambda: fallback_policy(RULES, 3))
    assert os.listdir(solutions) == [name_of("b")]


def test_two_first_uses_solve_once(solutions, caplog):
    solves = []
    digests = []

    def use():
        digests.append(cached_solution(name_of("a", ""), RULES, solve).digest)

    def solve():
        solves.append(threading.current_thread())
        if len(solves) == 1:
            second.start()
            while second.is_alive() and "Waiting" not in caplog.text:
                time.sleep(0.005)
        return fallback_policy(RULES, 3)

    second = threading.Thread(target=use)
    with caplog.at_level(logging.INFO, "cardodds"):
        use()
        second.join()
    assert len(solves) == 1
    assert digests == [fallback_policy(RULES, 3).digest] * 2
