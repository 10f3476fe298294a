"""`bot` for any game: a line of JSON in reply to each line of JSON."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from random import Random
from typing import Any, BinaryIO, Generic, TypeVar

from ..errors import InputError
from ..inputs.settings import Settings
from ..inputs.validators import SEED
from .callbacks import error_summary
from .checking import MAX_RECORD_LENGTH, Record, read_record, rules_of

R = TypeVar("R", bound=Settings)
M = TypeVar("M")  # a move

TABLES_KEPT = 16  # strategies, each built for some rules and number of players

PolicyLookup = Callable[[R, int], Any]  # the strategy, built for these rules and players


class Bot(Generic[R]):
    """`answer` gives the reply to a request under some rules. It is handed the strategy for any table on demand."""

    def __init__(
        self,
        answer: Callable[[Record, R, PolicyLookup[R]], Record],
        build: PolicyLookup[R],
        rules: R,
    ) -> None:
        self._answer, self._rules = answer, rules
        self.policy_for: PolicyLookup[R] = lru_cache(TABLES_KEPT)(build)

    def replies(self, requests: BinaryIO) -> Iterator[str]:
        """It reads no further until a reply has been taken."""
        lines = iter(partial(requests.readline, MAX_RECORD_LENGTH + 2), b"")
        for line in lines:
            rest = line
            while (
                not rest.endswith(b"\n") and len(line) > MAX_RECORD_LENGTH + 1
            ):  # skip what is past the limit
                rest = next(lines, b"\n")
            yield self.reply(line.decode("utf-8-sig", "replace"))

    def reply(self, line: str) -> str:
        name = "null"
        try:
            request = read_record(line)
            with suppress(ValueError):  # Python reads NaN, which is not JSON
                name = json.dumps(request.get("id"), allow_nan=False)
            if request.get("ready") and "dealt" not in request:
                reply: Record = {"ready": True}
            else:
                reply = self._answer(request, rules_of(request, self._rules), self.policy_for)
        except Exception as error:  # whatever one request does, the next is served
            reply = {"error": str(error) if isinstance(error, InputError) else error_summary(error)}
        return f'{{"id": {name}, {json.dumps(reply)[1:]}'


def random_for_request(request: Record, seen: object) -> Random:
    """With a seed, the draws depend on it and on what the mover has `seen`, so one seed can serve a whole game."""
    seed = request.get("seed")
    return Random(None if seed is None else f"{SEED.read('seed', seed)} {seen}")


def sample_move(odds: Mapping[M, float], dice: Random) -> M:
    return dice.choices(list(odds), list(odds.values()))[0]


def hand_over_reply(**result: object) -> Record:
    return {"error": "the hand is over", "over": True} | {
        key: each for key, each in result.items() if each is not None
    }
