"""The command that makes the library, on a tiny game and with a tiny effort."""

import pytest
from click.testing import CliRunner

from cardodds import seka
from cardodds.seka.solver import recipes
from cardodds.seka.solver.library import heads_up, measuring, shipped
from cardodds.seka.solver.library.__main__ import main


@pytest.mark.slow
@pytest.mark.parametrize("ties", ["split", "replay"])
def test_it_makes_files_that_play_and_goes_on_where_it_stopped(
    ties, nothing_built, monkeypatch, tmp_path
):
    monkeypatch.setitem(seka.Rules.presets, "classic", {"max_bet": 25, "rounds": 1, "ties": ties})
    monkeypatch.setattr(recipes, "_MILLION", 1000)
    monkeypatch.setattr(heads_up, "_MAIN_ITERATIONS", (30, 60))
    monkeypatch.setattr(heads_up, "_OTHER_ITERATIONS", (5, 10))
    monkeypatch.setattr(measuring, "SAMPLES", 2000)

    def make(players):
        words = [str(tmp_path), "--rules", "classic", "--players", str(players), "--threads", "1"]
        result = CliRunner().invoke(main, words, catch_exceptions=False)
        assert result.exit_code == 0
        return result.output

    first_line = make(players=2)
    assert first_line.startswith("classic-2: a best response gains")
    written = (tmp_path / "classic-2.npz").stat().st_mtime_ns
    assert make(players=3).startswith(f"{first_line}classic-3:")
    assert (tmp_path / "classic-2.npz").stat().st_mtime_ns == written
    names = {path.name for path in tmp_path.iterdir()}
    assert names == {"classic-2.npz", "classic-3.npz", "figures.json"}

    monkeypatch.setattr(shipped, "FOLDER", tmp_path)
    rules = seka.Rules.load("classic")
    report = seka.solve(rules=rules)
    (row,) = report.rows
    losses = seka.exploit("expert", sizes=report.meta["sizes"], rules=rules, threads=1).rows
    assert report.meta["shipped"]
    assert row["exploitability"] < 0.3
    assert row["exploitability"] == pytest.approx(
        sum(seat["loss"] for seat in losses) / 2, abs=0.01
    )
    assert len(seka.solve(players=3, by="seat", rules=rules).rows) == 3
