"""`bot` for any game: a line of JSON in reply to each line of JSON. docs/bot.md has the keys."""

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

CACHED_POLICIES = 16  # one is built for each combination of rules and table size

# The keys that tell one hand from another, and that every player knows.
_KEYS_OF_HAND = ("session", "match", "hand", "stacks", "totals")

# Takes rules and a number of players, and returns the bot's policy for that table.
PolicyLookup = Callable[[R, int], Any]


class Bot(Generic[R]):
    """Answers requests for a strategy's next move. It keeps no state between them.

    The game supplies `answer(request, rules, policy_for)`, which returns the reply, and `build`,
    which makes a policy. `rules` apply to any request that does not name its own.
    """

    def __init__(
        self,
        answer: Callable[[Record, R, PolicyLookup[R]], Record],
        build: PolicyLookup[R],
        rules: R,
    ) -> None:
        self._answer = answer
        self._rules = rules
        self.policy_for: PolicyLookup[R] = lru_cache(CACHED_POLICIES)(build)

    def replies(self, requests: BinaryIO) -> Iterator[str]:
        """Yield a reply to each line. The next line is not read until the reply has been taken."""
        read_limit = MAX_RECORD_LENGTH + 2  # with room for CR LF
        pieces = iter(partial(requests.readline, read_limit), b"")
        for line in pieces:
            if len(line) == read_limit:  # the line is too long, so skip the rest of it
                piece = line
                while not piece.endswith(b"\n"):
                    piece = next(pieces, b"\n")
            yield self.reply(line.decode("utf-8-sig", "replace"))

    def reply(self, line: str) -> str:
        """Return the reply to one request, as JSON. Any failure becomes an `error` reply."""
        id_json = "null"
        try:
            request = read_record(line)
            with suppress(ValueError):  # Python reads NaN, which is not JSON
                id_json = json.dumps(request.get("id"), allow_nan=False)
            if request.get("ready") and "dealt" not in request:
                reply: Record = {"ready": True}
            else:
                reply = self._answer(request, rules_of(request, self._rules), self.policy_for)
        except InputError as error:
            reply = {"error": str(error)}
        except Exception as error:  # whatever one request does, the next must be served
            reply = {"error": error_summary(error)}
        other_keys = json.dumps(reply).removeprefix("{")
        return f'{{"id": {id_json}, {other_keys}'


def random_for_request(request: Record, seen: object) -> Random:
    """Return the random generator with which to choose a move.

    If the request has a seed, the generator depends on that, on which hand this is, and on what
    the mover has `seen`. So hidden cards cannot affect the move. One seed can serve a whole game,
    because a position that recurs in another hand, such as the first blind, gets a new draw.
    """
    seed = request.get("seed")
    if seed is None:
        return Random()
    hand = [request.get(key) for key in _KEYS_OF_HAND]
    return Random(f"{SEED.read('seed', seed)} {json.dumps(hand, sort_keys=True)} {seen}")


def sample_move(probabilities: Mapping[M, float], generator: Random) -> M:
    """Draw one move with the given probabilities."""
    return generator.choices(list(probabilities), list(probabilities.values()))[0]


def hand_over_reply(**result: object) -> Record:
    """Return the reply for a finished hand, with those parts of its result that are not None."""
    known = {key: value for key, value in result.items() if value is not None}
    return {"error": "the hand is over", "over": True, **known}
