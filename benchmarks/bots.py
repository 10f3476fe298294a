"""The processor time of a bot's replies, and the growth of its memory, as it plays against itself.

python benchmarks/bots.py [REQUESTS]
"""

import json
import resource
import statistics
import sys
import time
from collections.abc import Iterator
from importlib import import_module
from itertools import count, islice

from measuring import QUICK, peak_megabytes, scaled, show

CASES = [("golf", "winner", 6), ("golf", "expert", 6), ("seka", "expert", 6), ("seka", "random", 6)]
DEFAULT_REQUESTS = 20_000
TIMED_REQUESTS = 5000  # memory is watched over the requests that follow these


def reply_times(game_name: str, strategy: str, players: int) -> Iterator[float]:
    """Yield the milliseconds of each reply, as one bot plays every seat of hand after hand."""
    game = import_module(f"cardodds.{game_name}")
    command = import_module(f"cardodds.{game_name}.commands.bot")
    bot = command.bot(strategy, players=players, threads=1)
    for hand in count(1):
        state = game.State.deal(1, hand, players=players)
        pending_look = []  # a record leaves out a look, but the next request needs it
        while not state.is_over:
            request = state.record | {"seed": hand, "drawn": getattr(state, "drawn", None)}
            request["moves"] = request["moves"] + pending_look
            line = json.dumps(request)
            started = time.thread_time()
            reply = bot.reply(line)
            yield 1000 * (time.thread_time() - started)
            move = json.loads(reply)["move"]
            state = state.after("draw" if move["move"] == "draw" else move)
            pending_look = [move] if move["move"] == "look" else []


def megabytes() -> float:
    """Return this process's peak memory so far."""
    return peak_megabytes(resource.getrusage(resource.RUSAGE_SELF))


def measure(game_name: str, strategy: str, players: int, requests: int) -> list[object]:
    """Return one row of the table."""
    replies = islice(reply_times(game_name, strategy, players), requests)
    times = list(islice(replies, TIMED_REQUESTS))
    before = megabytes()
    answered = len(times) + sum(1 for _ in replies)
    growth = megabytes() - before
    percentile_99 = statistics.quantiles(times, n=100)[-1]
    return [game_name, strategy, players, statistics.median(times), percentile_99, answered, growth]


def main() -> None:
    """Print the table."""
    requests = scaled(int(sys.argv[1]) if sys.argv[1:] and not QUICK else DEFAULT_REQUESTS)
    figures = ["median, ms", "99th percentile, ms", "requests", "growth, MB"]
    show(["game", "strategy", "players", *figures], [measure(*case, requests) for case in CASES])


if __name__ == "__main__":
    main()
