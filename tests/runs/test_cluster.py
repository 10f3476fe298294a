"""A real Dask scheduler and workers on 127.0.0.1."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import warnings
from contextlib import ExitStack, closing
from functools import partial

import pytest

from cardodds import golf, seka
from cardodds.runs import cluster as cluster_pool
from helpers import SEKA_EXAMPLE, csv_rows, run, start, wait_until

pytestmark = pytest.mark.slow

distributed = pytest.importorskip("distributed")


class Cluster:
    def __init__(self, folder, stack):
        self._folder, self._stack = folder, stack
        self.scheduler = self._launch(
            "scheduler",
            "--port",
            "0",
            "--scheduler-file",
            "scheduler.json",
            "--dashboard-address",
            "127.0.0.1:0",
        )
        wait_until(
            lambda: (
                (folder / "scheduler.json").exists()
                and (folder / "scheduler.json").read_text().endswith("}")
            )
        )
        self.address = json.loads((folder / "scheduler.json").read_text())["address"]
        self.client = stack.enter_context(distributed.Client(self.address, set_as_default=False))

    def _launch(self, *arguments, **env):
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
        ]
        child = subprocess.Popen(
            command, cwd=self._folder, env=os.environ | env, stderr=subprocess.DEVNULL
        )
        self._stack.callback(lambda: (child.kill(), child.wait()))
        return child

    def add_worker(self, **env):
        before = set(self.client.nthreads())
        worker = self._launch(
            "worker",
            self.address,
            "--nthreads",
            "1",
            "--no-nanny",
            "--dashboard-address",
            "127.0.0.1:0",
            **env,
        )
        wait_until(lambda: set(self.client.nthreads()) - before)
        return worker

    def tasks_seen(self):
        return self.client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)

    def tasks_held(self):
        return self.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))


@pytest.fixture
def cluster(tmp_path):
    (tmp_path / "cluster").mkdir()
    with ExitStack() as stack:
        yield Cluster(tmp_path / "cluster", stack)


def test_the_same_bytes_with_a_users_strategy_and_a_killed_worker(
    cluster, cli, caplog, monkeypatch, tmp_path
):
    doomed = cluster.add_worker()
    shutil.copy(SEKA_EXAMPLE, tmp_path / "mine.py")  # the workers run in another folder
    command = "seka simulate -s mine.py:bluff=0.1 --players 6 --hands 3M --seed 1 --format csv"
    local = cli(command).out

    def kill_and_replace(status, share):
        if share > 0.005 and doomed.poll() is None:  # past the first chunk, which goes alone
            doomed.kill()  # with it go the only copy of the tables and the chunks in flight
            doomed.wait()
            wait_until(lambda: "no workers left" in caplog.text)
            cluster.add_worker()
            cluster.add_worker()

    monkeypatch.setattr("cardodds.cli.progress.Status.progress", kill_and_replace)
    result = cli(command, "--scheduler", cluster.address)
    assert result.out == local != ""
    assert "no workers left" in result.err

    (tmp_path / "plan.toml").write_text(
        'command = "golf compare"\nstrategy = ["expert", "chart"]\nmatches = 300\n'
        "seed = 1\n[sweep]\npeek = [1, 2]"
    )
    for other in (
        ["batch", "plan.toml"],
        ["seka", "equity", "21+", "--method", "sample", "--precision", "0.001", "--seed", "1"],
    ):
        other += ["--format", "csv"]
        local = cli("", *other).out  # first, or each worker would compile
        assert cli("", *other, "--scheduler", cluster.address).out == local != ""


def test_logs_and_outcomes_come_back_from_a_cluster(cluster, tmp_path):
    cluster.add_worker()
    sessions = {"sessions": 50, "length": 9, "stack": 60}
    for game, options in [(golf, {"hands": 5000}), (seka, sessions)]:
        results = []
        for scheduler in (None, cluster.address):
            arguments = options | {"seed": 1, "scheduler": scheduler}
            game.simulate(log=tmp_path / "log.csv", **arguments)
            columns = [column.tolist() for column in game.outcomes(**arguments).values()]
            results.append(((tmp_path / "log.csv").read_bytes(), columns))
        assert results[0] == results[1]


def test_few_tasks_are_held_and_a_lost_scheduler_gives_partial_results(cluster, tmp_path):
    cluster.add_worker()
    (tmp_path / "sitecustomize.py").write_text(
        "import gc\ngc.disable()\n"
    )  # or a collection could hide a leak
    child = start(
        "golf",
        "simulate",
        "--hands=1e12",
        "--scheduler",
        cluster.address,
        env={"PYTHONPATH": str(tmp_path)},
    )
    wait_until(lambda: cluster.tasks_seen() > 25)
    wait_until(
        lambda: cluster.tasks_held() < 10, seconds=30
    )  # a scheduler hears late of the tasks that were let go
    cluster.client.close()
    cluster.scheduler.kill()
    out, err = child.communicate(timeout=60)
    assert "Partial results" in out
    assert "lookahead" in out
    assert child.returncode == 2
    assert "Traceback" not in err
    assert "--checkpoint" in err


def test_a_frozen_scheduler_is_mentioned_and_ctrl_c_still_works(cluster):
    cluster.add_worker()
    child = start(
        "seka", "simulate", "--hands=1e12", "--format=csv", "--scheduler", cluster.address
    )
    wait_until(lambda: cluster.tasks_seen() > 8)
    cluster.client.close()
    cluster.scheduler.send_signal(signal.SIGSTOP)
    assert "not answering" in child.stderr.readline()
    child.send_signal(signal.SIGINT)
    out, err = child.communicate(timeout=30)
    assert (child.returncode, csv_rows(out)[0]["complete"], err) == (130, "false", "Interrupted.\n")


def test_a_frozen_workers_chunks_go_to_the_others(cluster, cli, monkeypatch):
    monkeypatch.setattr("cardodds.runs.cluster.SILENT_SECONDS", 3)
    monkeypatch.setattr("cardodds.runs.cluster.RECOUNT_SECONDS", 0.5)
    command = "seka equity AhKh7d --players 6 --method sample --samples 30M --seed 1 --format csv"
    local, frozen = cli(command).out, cluster.add_worker()

    def freeze_once(status, share):
        if share > 0 and len(cluster.client.nthreads()) == 1:  # it alone holds the tables
            frozen.send_signal(signal.SIGSTOP)
            cluster.add_worker()

    monkeypatch.setattr("cardodds.cli.progress.Status.progress", freeze_once)
    for _ in ("during a run", "before it"):
        result = cli(command, "--scheduler", cluster.address)
        assert result.out == local
        assert "is not answering" in result.err


def test_a_function_that_sees_the_table_is_refused_in_one_line(cluster, cli, tmp_path):
    cluster.add_worker()
    for game, move in [
        ("seka", "'stay' if view.history or view.cards else 'fold'"),
        ("golf", "view.opponents"),
    ]:
        (tmp_path / f"{game}.py").write_text(f"def strategy(view):\n    return {move}\n")
        result = cli(f"{game} simulate -s {game}.py --hands 9 --scheduler {cluster.address}")
        assert result.code == 2
        assert "--scheduler" in result.err.splitlines()[-1]


def test_a_worker_on_another_version_is_refused(cluster, tmp_path):
    import cardodds

    shutil.copytree(os.path.dirname(cardodds.__file__), tmp_path / "old" / "cardodds")
    (tmp_path / "old" / "cardodds" / "version.py").write_text('VERSION = "0.0.1"\n')
    cluster.add_worker(PYTHONPATH=str(tmp_path / "old"))
    result = run("golf", "simulate", "--scheduler", cluster.address)
    assert result.returncode == 2
    assert "runs cardodds 0.0.1" in result.stderr


def test_a_worker_with_another_python_or_no_cardodds_is_refused(cluster, cli):
    cluster.add_worker()
    command = f"golf simulate --scheduler {cluster.address}"

    def claim_python(version, dask_worker):
        versions = distributed.versions.get_versions()
        versions["packages"]["python"] = version
        dask_worker.handlers["versions"] = lambda **_: versions

    def uninstall():
        sys.modules["cardodds.runs.cluster"] = None

    cluster.client.run(claim_python, "3.99.0.final.0")
    assert "runs Python 3.99, and this is Python 3." in cli(command).error
    cluster.client.run(claim_python, "{}.{}.99.final.0".format(*sys.version_info))
    cluster.client.run(uninstall)
    assert "runs cardodds (not installed)" in cli(command).error


def test_large_tables_are_sent_without_a_warning(cluster):
    cluster.add_worker()
    tables = os.urandom(12_000_000)  # Dask warns from 10 MB, and these cannot be compressed
    task = partial(bytes.count, tables, b"")  # which returns count + 1, from 0
    with warnings.catch_warnings(record=True, action="always") as caught:  # noqa: SIM117
        with closing(cluster_pool.Cluster(cluster.address)) as pool:
            assert pool.result(pool.starter(task)(0, 7), timeout=60) == 8
    assert not [warning for warning in caught if "large graph" in str(warning.message)]


def test_an_unreachable_scheduler():
    with (
        socket.socket() as ours
    ):  # bound but not listening, so that nothing else can be on the port
        ours.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        result = run(
            "golf",
            "simulate",
            "--scheduler",
            address,
            constants={"runs.cluster.CONNECT_SECONDS": 1},
        )
    assert result.returncode == 2
    assert result.stderr.startswith("Error: cannot reach")
    assert result.stderr.count("\n") == 1
