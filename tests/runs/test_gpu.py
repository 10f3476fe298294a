"""`--device cuda` gives the processor's bytes: on a GPU if there is one, or on twins/gpu.py."""

import importlib.util
import json
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

from cardodds import InputError, golf, seka
from cardodds.errors import RunAborted
from cardodds.runs.gpu import Gpu
from helpers import ROOT, SEKA_EXAMPLE, SEKA_READER, run

HAS_EXTRA = importlib.util.find_spec("numba_cuda") is not None
GOLF_READER = ROOT / "docs" / "examples" / "golf_table_strategy.py"

GOLF = [
    "simulate -s lookahead -s threshold --no-rotate --hands 3001",
    "simulate -s random -s chart -s lookahead --rotate --forget 0.3 --peek 3 --hands 1000",
    (
        "simulate -s random -s flip --players 7 --by score --rotate --triples pair "
        "--values K=-2 --hands 700"
    ),
    "simulate -s threshold -s random --players 12 --decks 1 --hands 500",
    "simulate -s random -s threshold --players 28 --decks 8 --hands 100",
    "simulate -s threshold -s random --players 3 --matches 300 --totals 40,0,-5",
    "simulate -s flip -s threshold --matches 300 --holes 3",
    "simulate -s threshold --matches 5 --target 10000",
    "simulate -s lookahead -s random --jokers 2 --values joker=-5 --by score --hands 1000",
    "compare chart random --field threshold --players 13 --decks 1 --jokers 3 --matches 10",
    "compare random flip threshold --deals 500",
    "compare random flip chart --field threshold --players 4 --deals 200",
    "compare random threshold --matches 3 --target 10000",
    "compare random flip --field threshold --players 25 --matches 4 --holes 1",
    "compare flip --field random --players 3 --matches 100 --totals 45,10,30",
]
SEKA = [
    "simulate -s threshold --hands 3001",
    "simulate -s random -s aggressive -s odds -s caller --rotate --hands 2000",
    f"simulate -s {SEKA_EXAMPLE}:bluff=0.2 -s equilibrium --by hand --rotate --hands 2000",
    (
        "simulate -s aggressive -s random --players 6 --rules russian --stack 150,30,500 "
        "--rotate --hands 2000"
    ),
    (
        "simulate -s caller --players 11 --ties replay --rake-percent 5 --rake-cap 30 "
        "--by table --hands 1000"
    ),
    (
        "simulate -s random --players 17 --lowest 2 --joker none --rules bulgarian "
        "--stack 90 --hands 500"
    ),
    (
        "simulate -s random --players 4 --call difference --max-bet none "
        "--ante 1000000 --by table --hands 500"
    ),
    "simulate -s expert -s random --players 3 --stack 200,45,1000 --rotate --hands 2000",
    (
        "simulate -s aggressive -s odds --players 5 --rules russian --stack 300,40,5000 "
        "--sessions 300 --length 30"
    ),
    f"simulate -s {SEKA_EXAMPLE} -s random --players 4 --stack 2000 --sessions 20 --length 450",
    (
        "simulate -s random --players 3 --ante 1000000 --max-bet none --stack 1000M "
        "--sessions 50 --length 9 --by net"
    ),
    "simulate -s caller --stack 10 --sessions 50 --length 1",
    "simulate -s aggressive -s odds --players 4 --stack 90,40 --sessions 300 --length 9 --rebuys 2",
    "simulate -s random --stack 300 --sessions 20 --length 450 --rebuys 1000 --by net",
    "compare random odds equilibrium --stack 500,60 --deals 500",
    "compare random aggressive caller --field odds --players 5 --rules russian --deals 200",
]
EQUITY = [
    "equity AhKh7d random --method sample --samples 3001",
    "equity Ahxxxx Qs9sxx --players 2-11 --method sample --samples 600",
    "equity 21+ 22+ AhKhxx random --dead 7s --method sample --samples 2000",
    "equity 10+ --players 17 --lowest 2 --method sample --samples 100",
]


@pytest.fixture
def twin(monkeypatch):
    """The stand-in, or None on a real GPU."""
    if not HAS_EXTRA:
        pytest.skip("needs the cuda extra")
    from numba import cuda

    from cardodds.seka.simulator import gpu as sessions
    from twins import gpu

    if cuda.is_available():
        return None
    gpu.install(monkeypatch)
    for threads in ("cardodds.engine.cuda.THREADS", f"{sessions.__name__}.THREADS"):
        monkeypatch.setattr(threads, 256)  # so few that each has several hands
    monkeypatch.setattr(cuda.config, "CUDA_LOW_OCCUPANCY_WARNINGS", False)
    return gpu


def on_both(cli, words):
    """What the processor and then the GPU print, and what they save."""
    for device in ("cpu", "cuda"):
        saved = Path(f"{device}.json")
        saved.unlink(missing_ok=True)
        result = cli(
            f"{words} --seed {2**63 + 5} --threads 1 --format json "
            f"--checkpoint {saved} --device {device}"
        )
        assert result.code == 0, result.err
        yield result.out, json.loads(saved.read_text())


@pytest.mark.gpu
@pytest.mark.slow
@pytest.mark.own_kernels
@pytest.mark.parametrize(
    ("game", "commands"),
    [("golf", GOLF), ("seka", SEKA), ("seka", EQUITY)],
    ids=["golf", "seka", "equity"],
)
def test_the_same_bytes_from_kernels_that_assemble(cli, twin, game, commands):
    for words in commands:
        launches = twin and len(twin.launched)
        processor, gpu = on_both(cli, f"{game} {words}")
        assert processor == gpu, words
        assert not twin or len(twin.launched) > launches, words
    while twin and twin.loaded:
        ptx, machine_code = twin.loaded.pop()
        assert ".entry" in ptx
        assert machine_code
        # The stand-in cannot show rounding that differs on a GPU.
        # A product with 2^-53 is exact, so it may be fused.
        assert not re.findall(
            r"(?:add|sub)\.f\d\d|fma\.(?!.*0d3CA0{13}).*|\.(?:approx|full|ftz)\.", ptx
        )


@pytest.mark.slow
@pytest.mark.gpu
def test_a_sweep_a_precision_and_a_checkpoint_that_changes_device(cli, twin):
    plan = 'command = "seka equity"\nhands = ["21+", "random"]\nmethod = "sample"\nsamples = 500'
    Path("plan.toml").write_text(f"{plan}\n[sweep]\nplayers = [2, 3]")
    for words in ("batch plan.toml", "seka equity AhKhxx 21+ --method sample --precision 0.007"):
        processor, gpu = on_both(cli, words)
        assert processor == gpu
    words = "seka equity AhKhxx 21+ --method sample --seed 1 --format csv"
    for samples, device in [(700, "cpu"), (1500, "cuda"), (2000, "cpu"), (2900, "cuda")]:
        resumed = cli(f"{words} --samples {samples} --checkpoint run.json --device {device}")
        assert resumed.rows == cli(f"{words} --samples {samples}").rows
    assert not twin or [2000, 900] in twin.launched


@pytest.mark.slow
@pytest.mark.gpu
def test_a_kernel_is_compiled_once_and_a_failure_keeps_what_was_done(cli, twin, monkeypatch):
    from cardodds.engine import cuda

    words = (
        "seka equity AhKh7d random --method sample --seed 1 --format csv --device cuda --samples"
    )
    first = cli(words, 2**15).rows
    cuda._kernel.cache_clear()
    monkeypatch.setattr("cardodds.engine.numba_ext.gpu_compiler._Kernel.__init__", None)
    assert cli(words, 2**15).rows == first

    def fail_later(work, tallies, launches, start, count):
        assert not start, "the card fell out"
        return tally(work, tallies, launches, start, count)

    tally = cuda.tally_on_gpu
    monkeypatch.setattr("cardodds.seka.showdown.gpu.tally_on_gpu", fail_later)
    result = cli(words, "1M")
    assert result.code == 2
    assert "the GPU failed: the card fell out" in result.err
    assert first[0]["equity"] in result.out
    assert "false" in result.out


@pytest.mark.gpu
def test_sums_of_squares_do_not_overflow(twin):
    from cardodds.engine.cuda import add_moments, tally_on_gpu, upload
    from cardodds.engine.numba_ext.jit import kernel_helper

    @kernel_helper
    def add_each(first, count, sums, values):
        for number in range(first, first + count):
            for row in range(len(values)):
                add_moments(sums[0], (row,), values[row] + number % 2)

    values = [0, -1, 2**31 - 1, -(2**31) - 1, 2**32 - 1, 2**44 - 2, 1 - 2**44, 12_345_678_901_234]
    sums = tally_on_gpu(
        add_each,
        [("it", (len(values), 2))],
        [(upload(np.array(values)),)],
        10**15,
        10**5,
        most=30_000,
    )["it"]
    assert sums.tolist() == [
        [50_000 * (2 * x + 1), 50_000 * (x * x + (x + 1) ** 2)] for x in values
    ]


@pytest.mark.gpu
def test_a_function_that_reads_only_a_smaller_table_is_refused(twin):
    def shy(view):
        return "fold" if view.players == 2 and view.pot > 50 else "stay"

    with pytest.raises(InputError, match="shy reads the table"):
        seka.simulate(shy, players=3, stack=100, sessions=5, device="cuda")


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("golf simulate -s lookahead -s expert", "expert reads the table"),
        ("golf compare flip --field winner", "winner reads the table"),
        (f"golf simulate -s {GOLF_READER} --matches 10", "golf_table_strategy.py reads the table"),
        (f"seka simulate -s {SEKA_READER}", "seka_table_strategy.py reads the table"),
        (
            f"seka simulate -s {SEKA_READER} --stack 50 --sessions 5",
            "seka_table_strategy.py reads the table",
        ),
        (f"seka compare odds {SEKA_READER}", "seka_table_strategy.py reads the table"),
        ("golf simulate --log hands.csv", "--log needs the processor"),
        ("seka simulate --log hands.jsonl", "--log needs the processor"),
        ("seka simulate --method exact", "--method exact needs the processor"),
        ("seka compare odds caller --method exact", "--method exact needs the processor"),
        ("seka equity AhKh7d --method exact", "--method exact needs the processor"),
        ("batch readers.toml", "cell 2 (lineup = 'winner'): winner reads the table"),
        ("batch odds.toml", "serves only simulate, compare and equity"),
        ("batch device.toml", "give --device to the batch command"),
    ],
)
def test_what_cannot_run_there_is_refused(cli, words, reason):
    plans = {
        "readers.toml": 'command = "golf simulate"\n[sweep]\nstrategy = ["flip", "winner"]',
        "odds.toml": 'command = "seka odds"',
        "device.toml": 'command = "golf simulate"\ndevice = "cuda"',
    }
    for name, text in plans.items():
        Path(name).write_text(text)
    code, out, err = cli(f"{words} --device cuda")
    assert (code, out) == (2, "")
    assert reason in err.partition("Error: ")[2]
    assert {path.name for path in Path().iterdir()} == set(plans)


def test_the_api_checks_the_device():
    with pytest.raises(InputError, match=r"cpu.*cuda"):
        golf.simulate(device="tpu")
    with pytest.raises(InputError, match="--scheduler needs the processor"):
        golf.simulate.prepare(device="cuda", scheduler="127.0.0.1:8786")


def test_a_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "numba_cuda", None)
    monkeypatch.delitem(sys.modules, "cardodds.engine.cuda", raising=False)
    assert (
        "needs the 'cuda' extra" in cli("seka simulate -s expert --players 6 --device cuda").error
    )


@pytest.mark.slow
@pytest.mark.skipif(not HAS_EXTRA, reason="needs the cuda extra")
@pytest.mark.gpu
def test_a_missing_driver_or_card_is_named():
    result = run(
        "seka",
        "simulate",
        "-s",
        "expert",
        "--players",
        6,
        "--device",
        "cuda",
        env={"CUDA_VISIBLE_DEVICES": ""},
    )
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert "needs an NVIDIA GPU and its driver" in result.stderr


def test_the_processor_loads_nothing_of_it():
    code = "import sys, cardodds; cardodds.golf.simulate(hands=9); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numba" in loaded
    assert not [name for name in loaded if name.endswith((".cuda", ".gpu"))]


class CUDAError(Exception):
    """Like cuda.core's own, which derives from none of numba's."""


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (CUDAError("CUDA_ERROR_DEVICE_UNAVAILABLE: the device\nis busy"), "the device is busy"),
        (RuntimeError("the driver supports only CUDA 11"), "only CUDA 11"),
        (ImportError("CUDA 12 or later is needed"), "CUDA 12 or later"),
        (CUDAError("CUDA_ERROR_OUT_OF_MEMORY: no room"), "its memory is full"),
        (MemoryError(), "its memory is full"),
    ],
)
def test_a_card_that_cannot_be_used_is_explained_in_one_line(cli, monkeypatch, error, cause):
    cuda = SimpleNamespace(check_gpu=Mock(side_effect=error))
    monkeypatch.setitem(sys.modules, "cardodds.engine.cuda", cuda)
    message = cli("golf simulate --device cuda").error
    assert cause in message
    assert "--threads" not in message

    cuda.check_gpu = Mock()  # the same error, once the run has started
    task = SimpleNamespace(job=SimpleNamespace(on_gpu=Mock(side_effect=error)))
    with closing(Gpu()) as gpu, pytest.raises(RunAborted, match=cause):
        gpu.starter(task)(0, 1).result()
