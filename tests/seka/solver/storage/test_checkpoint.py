"""The checkpoints of the multiway solver."""

import json

import numpy as np
import pytest

from cardodds import InputError, Interrupted, seka
from cardodds.seka.solver.storage import archive
from release import RELEASED
from small_solves import solve

TINY = seka.Rules(lowest="T", max_bet=10, rounds=1, blinds=False)  # of the released checkpoints
pytestmark = pytest.mark.slow


def flipped(data, index, bit):
    return data[:index] + bytes([data[index] ^ 1 << bit]) + data[index + 1 :]


def test_a_flipped_bit_is_refused_or_does_no_harm(tmp_path):
    """Those of release 1.1 were compressed. A zip has bits that nothing reads."""
    path = tmp_path / "run"
    options = {"players": 3, "rules": TINY, "iterations": 50, "checkpoint": path}
    solve(**options)
    for good in (path.read_bytes(), (RELEASED / "solver-checkpoint-1.1.0.zip").read_bytes()):
        path.write_bytes(good)
        rows = solve(**options).rows
        refused = 0
        size = len(good)
        for index in [*range(0, size, size // 25), *range(size - 150, size, 10)]:
            path.write_bytes(flipped(good, index, index % 8))
            try:
                assert solve(**options).rows == rows
            except InputError as error:
                refused += "damaged" in str(error)
        assert refused > 20


def test_an_interrupted_run_resumes_to_the_same_bytes(tmp_path):
    def stop(share):
        if share > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted):
        solve(checkpoint=tmp_path / "run", save=tmp_path / "resumed.json", progress=stop)
    assert 1 < json.loads(bytes(np.load(tmp_path / "run")[archive.ABOUT]))["iterations"] < 8
    assert not (tmp_path / "resumed.json").exists()
    shares = []
    solve(checkpoint=tmp_path / "run", save=tmp_path / "resumed.json", progress=shares.append)
    solve(save=tmp_path / "straight.json")
    assert (tmp_path / "resumed.json").read_bytes() == (tmp_path / "straight.json").read_bytes()
    assert shares == sorted(shares) and shares[0] > 0.3


def test_one_of_another_run_or_a_damaged_one_is_refused_and_kept(tmp_path):
    path = tmp_path / "run"
    solve(checkpoint=path)
    good = path.read_bytes()
    for options, message in [
        ({"players": 3}, "players"),
        ({"seed": 5}, "seed"),
        ({"iterations": 2}, "already holds"),
    ]:
        with pytest.raises(InputError, match=message):
            solve(checkpoint=path, **options)
    middle = len(good) // 2
    for damaged in (b"", b"{}", good[:middle], flipped(good, middle, 0)):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="damaged"):
            solve(checkpoint=path)
        assert path.read_bytes() == damaged


def test_one_of_release_1_0_goes_on_to_the_solution_that_it_saved(tmp_path):
    (tmp_path / "run").write_bytes((RELEASED / "solver-checkpoint-1.zip").read_bytes())
    table = {"players": 3, "rules": TINY, "sizes": "min,max"}
    solve(iterations=100, checkpoint=tmp_path / "run", save=tmp_path / "again.json", **table)
    rows = seka.exploit(str(tmp_path / "again.json"), **table).rows
    assert rows[0]["loss"] == pytest.approx(-1.3208828, abs=0.01)
