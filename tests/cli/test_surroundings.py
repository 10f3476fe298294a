"""The real program in awkward places: pipes, terminals, caches and other processors."""

import json
import os
import re
import signal
import subprocess
import sys
from unittest.mock import Mock

import click
import pytest
import tour

from helpers import ROOT, csv_rows, run, start
from release import SIGNATURES

pty = pytest.importorskip("pty", reason="needs a POSIX system")

SMALL_KERNEL = [
    "seka",
    "equity",
    "AhKh7d",
    "--method",
    "sample",
    "--samples",
    "999",
    "--seed",
    "1",
    "--format",
    "csv",
]


def on_a_terminal(*arguments, env=None, cue=None, action=None):
    """The exit code, stdout, and what a terminal on stderr showed. `action(child)` runs when `cue` first shows."""
    ours, theirs = pty.openpty()
    child, shown = start(*arguments, stderr=theirs, env=env), b""
    os.close(theirs)
    try:
        while text := os.read(ours, 1000):
            shown += text
            if cue and cue in shown:
                cue = None
                action(child)
    except OSError:
        pass  # how Linux says that the other end has closed
    os.close(ours)
    out = child.communicate()[0]
    return child.returncode, out, shown.decode()


def test_progress_shows_on_a_terminal_and_ctrl_c_reports_the_hands_so_far():
    command = ["golf", "simulate", "--seed", "1", "--format", "csv", "--hands"]
    code, out, shown = on_a_terminal(
        *command, "1e15", cue=b" left", action=lambda child: child.send_signal(signal.SIGINT)
    )
    assert code == -signal.SIGINT and "Interrupted" in shown
    partial = csv_rows(out)
    whole = run(*command, partial[0]["hands"])
    assert (
        partial == [row | {"complete": "false"} for row in csv_rows(whole.stdout)]
        and whole.stderr == ""
    )


@pytest.mark.slow
@pytest.mark.own_kernels
def test_two_first_runs_at_once_compile_for_the_third(tmp_path):
    env, rivals = {"CARDODDS_CACHE_DIR": str(tmp_path)}, []
    table = [*SMALL_KERNEL, "--format", "table"]
    code, first, shown = on_a_terminal(
        *table,
        env=env,
        cue=b"Compiling",
        action=lambda _: rivals.append(start(*SMALL_KERNEL, env=env)),
    )
    out, err = rivals[0].communicate()
    assert (code, shown.count("Compiling"), err) == (0, 1, "") and first.endswith("compiling).\n")
    code, _, shown = on_a_terminal(*SMALL_KERNEL, "--rules", "svara", "--players", "5", env=env)
    assert code == 0 and "Compiling" not in shown
    code, again, shown = on_a_terminal(*SMALL_KERNEL, env=env)
    assert (code, again) == (0, out) and "Compiling" not in shown
    assert not any("golf" in str(path) for path in tmp_path.rglob("*.bin"))
    later = run(*table, env=env).stdout
    assert later.endswith("second).\n") and later.splitlines()[:4] == first.splitlines()[:4]


def test_other_settings_and_table_sizes_do_not_compile_a_kernel_again():
    from cardodds import golf, seka
    from cardodds.golf.simulator import hands as golf_kernel
    from cardodds.seka.simulator import hands as seka_kernel

    # Seka's kernel is compiled with and without a solved tree, so both come first.
    golf.simulate(hands=5)
    for strategy in ("odds", "equilibrium"):
        seka.simulate(strategy, hands=5, rules=seka.Rules(max_bet=10))
    compiled = [len(kernel.play.signatures) for kernel in (golf_kernel, seka_kernel)]
    golf.simulate(["expert", "random"], players=9, matches=5, rules=golf.Rules(decks=4, forget=1))
    seka.simulate(
        ["equilibrium", "random"],
        hands=5,
        by="table",
        rules=seka.Rules.load("seka36", max_bet=10, rake_percent=1),
    )
    seka.simulate("aggressive", players=9, hands=5, stack=50)
    assert [
        len(kernel.play.signatures) for kernel in (golf_kernel, seka_kernel)
    ] == compiled and all(compiled)


@pytest.mark.slow
@pytest.mark.own_kernels
def test_it_runs_where_nothing_can_be_written(tmp_path):
    (tmp_path / "file").touch()  # even root cannot make a folder inside a file
    env = dict.fromkeys(
        ["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR", "CARDODDS_CACHE_DIR"], str(tmp_path / "file")
    )
    code, out, shown = on_a_terminal(*SMALL_KERNEL, env=env)
    assert (code, out) == (0, run(*SMALL_KERNEL).stdout) and "CARDODDS_CACHE_DIR" in shown


@pytest.mark.slow
@pytest.mark.own_kernels
def test_results_are_the_same_on_a_generic_processor_and_stay_in_bounds():
    env = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_BOUNDSCHECK": "1"}
    printed = subprocess.check_output(
        [sys.executable, ROOT / "benchmarks" / "signatures.py"], env=env, text=True
    )
    assert dict(line.rsplit(maxsplit=1) for line in printed.splitlines()) == SIGNATURES
    assert (
        subprocess.check_output([sys.executable, tour.__file__], env=env, text=True).strip()
        == tour.results()
    )


@pytest.mark.parametrize(
    "command",
    [
        "--help",
        "golf simulate --help",
        "seka score AhKh7d",
        "golf odds",
        "seka odds --players 3",
        "seka equity AhKh7d 21+ random",
        "golf advise --top 5",
    ],
)
def test_quick_commands_never_load_numba(command):
    result = run(*command.split(), env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert (
        result.returncode == 0
        and "click" in result.stderr
        and not re.search(r"\| +numba$", result.stderr, re.MULTILINE)
    )


def test_a_closed_pipe_ends_quietly(tmp_path):
    (tmp_path / "hands.txt").write_text("Ah Kh 7d\n" * 50_000)
    child = start("seka", "score", "--file", tmp_path / "hands.txt", "--format", "csv")
    assert child.stdout.readline() == "cards,points,kind,beats\n"
    child.stdout.close()
    assert (child.stderr.read(), child.wait()) == ("", 141)


@pytest.mark.parametrize(
    "command",
    [
        "seka simulate --hands 1k",
        "golf simulate --hands 1k --by score -s flip",
        "seka strategies",
        "golf solve --deals 1k",
    ],
)
def test_a_narrow_ascii_terminal_with_no_colour(command):
    result = run(
        *command.split(), env={"PYTHONIOENCODING": "ascii", "COLUMNS": "60", "NO_COLOR": "1"}
    )
    assert result.stdout.isascii() and "\x1b" not in result.stdout and result.returncode == 0
    assert max(map(len, result.stdout.splitlines())) <= 60


def test_bars_fall_back_to_ascii():
    assert "█" in run("golf", "odds", env={"PYTHONIOENCODING": "utf-8"}).stdout
    assert "###" in run("golf", "odds", env={"PYTHONIOENCODING": "ascii"}).stdout
    assert (
        "###"
        in run("golf", "odds", env={"LC_ALL": "C", "PYTHONIOENCODING": "", "PYTHONUTF8": ""}).stdout
    )


def test_shell_completion():
    assert "_CARDODDS_COMPLETE" in run("completion", "zsh").stdout
    for typed, offered in [
        ("seka simulate --max", "plain,--max-bet"),
        ("seka odds --rules sv", "plain,svara"),
        ("ukrainian simulate -s loo", "plain,lookahead"),
        ("seka compare odds agg", "plain,aggressive"),
        ("seka compare odds my", "file,my"),
    ]:
        env = {"COMP_WORDS": f"cardodds {typed}", "COMP_CWORD": str(len(typed.split()))}
        assert run(env=env | {"_CARDODDS_COMPLETE": "bash_complete"}).stdout == offered + "\n"


@pytest.mark.parametrize(
    ("module", "flag", "extra"),
    [("matplotlib", "--plot=a.png", "plot"), ("distributed", "--scheduler=127.0.0.1:1", "cluster")],
)
def test_a_missing_extra_is_named(cli, monkeypatch, module, flag, extra):
    monkeypatch.setitem(sys.modules, module, None)
    assert f"[{extra}]" in cli(f"golf simulate {flag}").error


def test_a_strategy_that_prints_does_not_spoil_the_results(cli, tmp_path):
    (tmp_path / "noisy.py").write_text(
        "print('loading')\ndef strategy(view):\n    print(1)\n    return 'stay'\n"
    )
    assert (
        len(json.loads(cli("seka simulate -s noisy.py --hands 9 --format json").out)["rows"]) == 2
    )


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("can't start new thread")])
def test_running_out_of_memory_takes_one_line(cli, monkeypatch, error):
    monkeypatch.setattr("cardodds.runs.threads.Threads.starter", Mock(side_effect=error))
    assert "out of memory" in cli("golf simulate --hands 9").error


def test_windows_does_not_take_unknown_cards_for_a_file_pattern(cli, monkeypatch, tmp_path):
    (tmp_path / "README").touch()
    monkeypatch.setattr("click.core.os", Mock(wraps=os, environ=os.environ))
    click.core.os.name = "nt"
    assert len(cli("seka equity AhKh7d ?????? --format csv").rows) == 2


def test_an_export_reaches_standard_output_without_a_path(tmp_path):
    result = run("seka", "export", "caller", "--max-bet", "10", "-o", "-", cwd=tmp_path)
    assert (
        json.loads(result.stdout)["strategy"] == "caller"
        and "/dev" not in result.stderr
        and not os.listdir(tmp_path)
    )
