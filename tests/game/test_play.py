"""`play`, driven through its console and through standard input."""

import re
import signal
import subprocess
import sys

import pytest
from keyboard_player import at_random, played

from cardodds import golf, seka
from cardodds.golf.commands.play import play as play_golf
from cardodds.seka.commands.play import play as play_seka
from helpers import HASTY_VISITS, read_log, start

SMALL = seka.Rules(max_bet=40, rounds=2)
TELLING = f"""
from cardodds.cli.main import main
from cardodds.engine.numba_ext.kernel_cache import KernelCache
from cardodds.seka.solver import expert

expert.VISITS, load = {HASTY_VISITS}, KernelCache.load_overload
KernelCache.load_overload = lambda cache, *given: (
    print("A kernel:", cache._function) or load(cache, *given)
)
main()
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    [
        "seka play --against odds --max-bet 40 --rounds 2",
        "seka play --players 3 --stack 900,10,900 --max-bet 40 --rounds 2",
        "golf play --against winner --against expert",
    ],
)
def test_no_kernel_is_compiled_after_the_first_deal(words):
    """A fresh process asks the cache for each kernel, even one that it need not compile."""
    command = [
        sys.executable,
        "-c",
        TELLING,
        *f"{words} --hands 3 --seed 3 --coach tell --threads 1".split(),
    ]
    typed = "look\nhint\ncall\nbet\nopen\nflip 1\nflip 2\nflip 3\nflip 4\n" * 20
    before, _, after = subprocess.check_output(command, input=typed, text=True).partition(
        "--- Hand 1"
    )
    assert "A kernel" in before and "Hand 3" in after and "A kernel" not in after


def test_no_card_is_shown_before_its_time(tmp_path):
    _, screen = played(
        play_seka,
        at_random(2),
        against="threshold",
        hands=12,
        log=tmp_path / "log.jsonl",
        rules=SMALL,
        seed=1,
    )
    texts = "\n".join(screen).replace("(joker)", "").split("--- Hand")[1:]
    for hand, text in zip(read_log(tmp_path / "log.jsonl"), texts, strict=True):
        own, (during, _, after) = hand["players"].index(1), text.rpartition("?")
        theirs, has_folded = " ".join(hand["dealt"][1 - own]), hand["moves"][-1]["move"] == "fold"
        assert not during or theirs not in during
        assert (theirs in after) != has_folded and " ".join(
            hand["dealt"][own]
        ) not in text.partition("look?")[0] * ("look?" in text)
    state = golf.State.deal(1, match=1)
    _, screen = played(play_golf, [], against="flip", goal="score", seed=1)
    assert re.findall(r"\[(.)\]", "".join(screen[5:])) == [*"????", *state.cards[0][:2], *"??"]


def test_ctrl_c_loses_no_finished_hand(tmp_path):
    words = [
        "golf",
        "play",
        "--against",
        "flip",
        "--goal",
        "score",
        "--coach",
        "off",
        "--seed",
        1,
        "--log",
        tmp_path / "log.jsonl",
    ]
    child = start(*words, stdin=subprocess.PIPE)
    print("flip 1\nf2\nf 3\nf", file=child.stdin, flush=True)
    assert any("Hand 2" in line for line in child.stdout)
    child.send_signal(signal.SIGINT)
    assert (
        "Summary" in child.stdout.read()
        and child.wait() == 130
        and len(read_log(tmp_path / "log.jsonl")) == 1
    )


def test_bad_options_are_refused_before_any_play(cli):
    assert "must end in .jsonl" in cli("seka play --against odds --log hands.csv").error
    assert "--players" in cli("golf play --players 2 --against flip --against flip").error
