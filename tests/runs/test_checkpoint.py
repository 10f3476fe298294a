"""Checkpoints, with real kills and a disk that takes no more."""

import json
import os
import signal
from pathlib import Path

import pytest

from cardodds import InputError, batch, golf, seka
from helpers import ROOT, SEKA_EXAMPLE, csv_rows, run, start, wait_until

resource = pytest.importorskip("resource", reason="needs a POSIX system")
ENDLESS = ["golf", "simulate", "-s", "expert", "--format", "csv", "--threads", "1", "--hands"]
SAVING_OFTEN = {"runs.checkpoint.SAVE_EVERY": 0.05}
RELEASED = ROOT / "tests" / "released"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX system")


def done(path):
    return (
        sum(job["done"] for job in json.loads(path.read_text())["jobs"].values())
        if path.exists()
        else 0
    )


def no_room():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


@pytest.mark.slow
def test_kills_of_every_kind_cost_only_time(cli, tmp_path):
    path, reached = tmp_path / "run.json", 0
    for number, code in [(signal.SIGKILL, -9), (signal.SIGTERM, 143), (signal.SIGINT, 130)]:
        child = start(*ENDLESS, "1e12", "--checkpoint", path, constants=SAVING_OFTEN)
        wait_until(lambda: done(path) > reached)  # noqa: B023
        child.send_signal(number)
        out, _ = child.communicate()
        reached = done(path)
        assert child.returncode == code
        assert number == signal.SIGKILL or (
            csv_rows(out)[0]["hands"],
            csv_rows(out)[0]["complete"],
        ) == (
            str(reached),
            "false",
        )
    resumed = cli("", *ENDLESS, reached + 1234, "--checkpoint", path)
    assert (
        resumed.out
        == cli(
            "", *ENDLESS, reached + 1234, "--seed", resumed.rows[0]["seed"], "--threads", "2"
        ).out
    )


@pytest.mark.parametrize(
    "command", ["golf solve --deals", "seka equity --file hands.txt --method sample --samples"]
)
def test_ctrl_c_reports_what_any_sampled_command_has(tmp_path, command):
    (tmp_path / "hands.txt").write_text("AhKh7d\nQsQdJs\n")
    words = f"{command} 1e12 --checkpoint run.json --format csv".split()
    child = start(*words, cwd=tmp_path, constants=SAVING_OFTEN)
    wait_until(lambda: done(tmp_path / "run.json"))
    child.send_signal(signal.SIGINT)
    assert {row["complete"] for row in csv_rows(child.communicate()[0])} == {"false"}
    assert child.returncode == 130


@pytest.mark.slow
def test_a_killed_batch_resumes_to_the_same_bytes(cli, tmp_path):
    (tmp_path / "plan.toml").write_text(
        'command = "golf simulate"\nstrategy = "expert"\nhands = "60k"\nseed = 1\n'
        "[sweep]\npeek = [1, 2]\ndecks = [1, 2]"
    )
    command, path = ["batch", tmp_path / "plan.toml", "--format", "csv"], tmp_path / "run.json"
    child = start(*command, "--checkpoint", path, "--threads", "1", constants=SAVING_OFTEN)
    wait_until(lambda: done(path))
    child.kill()
    child.communicate()
    assert cli("", *command, "--checkpoint", path).out == cli("", *command).out != ""


@pytest.mark.parametrize(
    "command",
    [
        lambda count, **run: golf.simulate(matches=count, **run),
        lambda count, **run: seka.simulate(hands=count, by="hand", rotate=True, **run),
        lambda count, **run: seka.compare(["odds", "random", "caller"], deals=count, **run),
        lambda count, **run: seka.equity(
            ["21+", "22"], players="2-4", method="sample", samples=count, **run
        ),
        lambda count, **run: seka.odds(players=5, method="sample", samples=count, **run),
        lambda count, **run: golf.solve(deals=count, **run),
    ],
)
def test_more_hands_extend_a_finished_run(tmp_path, command):
    path = tmp_path / "run.json"
    seed = command(3000, checkpoint=path).meta["seed"]
    assert command(7001, checkpoint=path).rows == command(7001, seed=seed).rows
    with pytest.raises(InputError, match="already holds 7,001"):
        command(5000, checkpoint=path)


def test_the_wrong_checkpoint_is_refused_and_untouched(cli):
    Path("mine.py").write_text(Path(SEKA_EXAMPLE).read_text())
    command = "seka simulate -s mine.py --hands 1k --checkpoint run.json"
    cli(f"{command} --seed 1")
    saved = Path("run.json").read_text()
    for change, named in [
        ("--seed 2", "seed 1"),
        ("--ante 5", "rules"),
        ("--players 3", "players"),
        ("--by hand", "by"),
        ("--rotate", "rotate"),
    ]:
        assert named in cli(f"{command} {change}").error
    assert "command" in cli("golf simulate --checkpoint run.json").error
    Path("mine.py").write_text(Path(SEKA_EXAMPLE).read_text().replace("0.85", "0.5"))
    assert "strategies" in cli(command).error
    assert Path("run.json").read_text() == saved
    for damaged in (saved[:-20], saved.replace('"done": 1000', '"done": 1001'), "", "[]"):
        Path("run.json").write_text(damaged)
        assert "run.json" in cli(command).error
        assert Path("run.json").read_text() == damaged


@pytest.mark.slow
def test_a_full_disk_keeps_the_last_checkpoint_and_the_results(cli, tmp_path):
    command, path = ["seka", "simulate", "--seed", "1", "--format", "csv"], tmp_path / "run.json"
    cli("", *command, "--hands", "1k", "--checkpoint", path)
    saved, whole = path.read_bytes(), cli("", *command).out
    result = run(*command, "--checkpoint", path, "-o", tmp_path / "out.csv", preexec_fn=no_room)
    assert (result.returncode, result.stdout) == (
        2,
        whole,
    )
    assert "The last checkpoint is kept" in result.stderr
    assert "cannot write" in run(*command, "--log", tmp_path / "log.csv", preexec_fn=no_room).stderr
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == saved
    assert cli("", *command, "--checkpoint", path).out == whole


def test_a_solution_that_cannot_be_saved_is_still_shown(tmp_path):
    command = ["seka", "solve", "--max-bet=20", "--rounds=1", "--format=csv"]
    whole = run(*command).stdout
    result = run(*command, "--save", tmp_path / "small.json", preexec_fn=no_room)
    assert (result.returncode, result.stdout) == (2, whole)
    assert "cannot write" in result.stderr


def test_files_of_format_1_still_open(tmp_path):
    """These files were written by the first release. They are never to be made again."""
    for name, command in [("golf", golf.simulate), ("seka", seka.simulate)]:
        path = tmp_path / f"{name}.json"
        path.write_bytes((RELEASED / f"{name}-checkpoint-1.json").read_bytes())
        rules = RELEASED / f"{name}-rules-1.toml"
        assert (
            command("random", hands=9000, rules=rules, checkpoint=path).rows
            == command("random", hands=9000, rules=rules, seed=1).rows
        )
    single = seka.simulate(
        ["aggressive:bluff=0.4", "odds"], players=3, hands=2000, rules=rules, seed=1
    ).rows
    assert batch(RELEASED / "plan-1.toml").rows[-3:] == [
        {"players": 3, "bluff": 0.4} | row for row in single
    ]
    losses = seka.exploit(
        RELEASED / "solved-1.json", sizes="min", rules=seka.Rules(max_bet=20, rounds=1)
    ).rows
    assert losses[0]["loss"] == pytest.approx(0.1758, abs=0.02)


@posix_only
def test_a_checkpoint_serves_one_run_at_a_time(tmp_path):
    refusals = []

    def rival(share):
        with pytest.raises(
            InputError, match=r"another run is writing.*delete .*cardodds-lock"
        ) as refusal:
            seka.simulate(hands=9, checkpoint=tmp_path / "run.json")
        refusals.append(refusal)

    first = seka.simulate(hands=9, checkpoint=tmp_path / "run.json", progress=rival)
    assert refusals
    assert seka.simulate(hands=9, checkpoint=tmp_path / "run.json").rows == first.rows
    assert os.listdir(tmp_path) == ["run.json"]
