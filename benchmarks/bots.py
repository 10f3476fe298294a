"""The processor time of a bot's replies, and the growth of its memory, as it plays whole hands against itself.

python benchmarks/bots.py
"""

import json
import resource
import statistics
import sys
import time
from collections.abc import Iterator
from importlib import import_module
from itertools import count, islice

from measuring import QUICK, scaled, show

from cardodds.seka.solver import expert

CASES = [("golf", "winner", 6), ("golf", "expert", 6), ("seka", "expert", 6), ("seka", "random", 6)]
REQUESTS = scaled(int(sys.argv[1]) if sys.argv[1:] and not QUICK else 20_000)


def milliseconds(name: str, strategy: str, players: int) -> Iterator[float]:
    game = import_module(f"cardodds.{name}")
    bot = import_module(f"cardodds.{name}.commands.bot").bot(strategy, players=players, threads=1)
    for hand in count(1):
        state, looks = game.State.deal(1, hand, players=players), []
        while not state.is_over:
            request = state.record | {"seed": hand, "drawn": getattr(state, "drawn", None)}
            line, started = (
                json.dumps(request | {"moves": request["moves"] + looks}),
                time.thread_time(),
            )
            reply = bot.reply(line)
            yield 1000 * (time.thread_time() - started)
            move = json.loads(reply)["move"]
            state, looks = (
                state.after("draw" if move["move"] == "draw" else move),
                [move] * (move["move"] == "look"),
            )


def megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def measured(*case: object) -> tuple[object, ...]:
    replies = milliseconds(*case)
    times, before = list(islice(replies, min(REQUESTS, 5000))), megabytes()
    requests = len(times) + sum(1 for _ in islice(replies, REQUESTS - len(times)))
    return (
        *case,
        statistics.median(times),
        statistics.quantiles(times, n=100)[-1],
        requests,
        megabytes() - before,
    )


if __name__ == "__main__":
    expert.VISITS = 30_000  # how well it is solved makes no difference to a reply's work
    headers = [
        "game",
        "strategy",
        "players",
        "median, ms",
        "99th percentile, ms",
        "requests",
        "growth, MB",
    ]
    show(headers, [measured(*case) for case in CASES])
