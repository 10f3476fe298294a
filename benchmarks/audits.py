"""How often `audit` suspects an honest log, and how often it catches each of several cheats.

python benchmarks/audits.py
"""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from random import Random
from types import ModuleType
from typing import NamedTuple

from measuring import QUICK, folder, show

from cardodds import golf, seka

JOKER = "6c"
SEKA_DECK = [rank + suit for suit in "cdhs" for rank in "789TJQKA"] + [JOKER]
GOLF_DECK = list("A23456789TJQK" * 4)
SMALL_GAME = seka.Rules(max_bet=20, rounds=1)  # for the strategies that must be solved
PLAYERS = 4  # at a table with a cheat
CHEATER = 1  # the cheat's player number
STAY_POINTS = 19
RAISE_POINTS = 29
BLUFF_RATE = 0.15
UNKNOWN_VALUE = 6  # what an honest Golf player assumes that an unseen card scores

Record = dict[str, object]  # one hand of a log
Suspicion = tuple[str, object]  # the test and the player of a suspicious row


def suspects(game: ModuleType, log: Path) -> list[Suspicion]:
    """Audit a log, and return its suspicious rows."""
    rows = game.audit(log).rows
    return [(row["test"], row["player"]) for row in rows if row["verdict"] == "suspicious"]


def honest_tables(game: ModuleType, strategy: str) -> list[dict[str, object]]:
    """Return the options of `simulate` for several sorts of table that a strategy can play."""
    if game is golf:
        forgetful = golf.Rules(peek=3, forget=0.3)
        return [
            {"hands": 400},
            {"hands": 150, "players": 4, "rules": forgetful},
            {"hands": 120, "players": 7},
        ]
    if strategy in ("equilibrium", "expert"):
        return [
            {"hands": 500, "rules": SMALL_GAME},
            {"hands": 250, "rules": SMALL_GAME, "players": 3 if strategy == "expert" else 2},
        ]
    return [
        {"hands": 700},
        {"hands": 200, "players": 6},
        {"hands": 250, "players": 4, "rules": "russian", "stack": 60},
    ]


def false_alarms(game: ModuleType, logs_per_strategy: int, log: Path) -> list[object]:
    """Audit honest logs of every built-in strategy, and return a row that counts the alarms."""
    strategies = list(dict.fromkeys(row["strategy"] for row in game.strategies().rows))
    logs = 0
    alarms = 0
    for strategy in strategies[:1] if QUICK else strategies:
        tables = cycle(honest_tables(game, strategy))
        for table in islice(tables, 1 if QUICK else logs_per_strategy):
            logs += 1
            game.simulate(strategy, seed=logs, rotate=logs % 5 > 0, threads=1, log=log, **table)
            if suspects(game, log):
                alarms += 1
    return [game.Rules.game, len(strategies), logs, alarms]


def players_by_seat(hand: int) -> list[int]:
    """Return the player in each seat. The deal moves on after every hand."""
    return [(hand + seat) % PLAYERS + 1 for seat in range(PLAYERS)]


def is_ahead(state: seka.State) -> bool:
    """Return whether nobody beats the player to move, which only a cheat could know."""
    view = state.view()
    return view.beats >= max(state.view(seat).beats for seat in view.seats_in)


def staying_move(state: seka.State) -> str:
    """Return the move that stays in without a raise."""
    return next(move for move in ("open", "call", "bet") if move in state.legal)


def seka_peeker(share: float, hands: int, random: Random) -> Iterator[Record]:
    """Yield hands in which everybody stays in with 19 points.

    In the given share of the hands, the cheat instead stays in exactly when ahead.
    """
    for hand in range(hands):
        state = seka.State.deal(random.getrandbits(64), players=PLAYERS).after("look")
        players = players_by_seat(hand)
        peeks = random.random() < share
        while not state.is_over:
            if peeks and players[state.seat - 1] == CHEATER:
                stays = is_ahead(state)
            else:
                stays = state.view().points >= STAY_POINTS
            state = state.after(staying_move(state) if stays else "fold")
        yield state.record | {"players": players}


def later_peeker(hands: int, random: Random) -> Iterator[Record]:
    """Yield heads-up hands in which both players stay in with 19 points, and bluff at times.

    After an honest first move, the cheat instead raises when ahead and folds when behind.
    """
    for hand in range(hands):
        state = seka.State.deal(random.getrandbits(64), rules=seka.Rules(blinds=False))
        players = [2, 1] if hand % 2 else [1, 2]
        while not state.is_over:
            view = state.view()
            stays = view.points >= STAY_POINTS or random.random() < BLUFF_RATE
            raises = view.points >= RAISE_POINTS or random.random() < BLUFF_RATE
            if players[state.seat - 1] == CHEATER and view.round > 1:
                stays = raises = is_ahead(state)
            move = "raise" if raises and "raise" in state.legal else staying_move(state)
            state = state.after(move if stays else "fold")
        yield state.record | {"players": players}


def repeated_deals(game: ModuleType, hands: int, random: Random) -> Iterator[Record]:
    """Yield heads-up deals from a shuffler that starts again from its seed after 100 hands."""
    seed = random.getrandbits(64)
    for hand in range(hands):
        yield game.State.deal(seed, hand % 100 + 1).record | {"hand": hand + 1}


def golf_peeker(hands: int, random: Random) -> Iterator[Record]:
    """Yield hands in which everybody draws, and keeps a card that beats their worst one.

    Only the cheat knows their own unseen cards.
    """
    for hand in range(hands):
        state = golf.State.deal(random.getrandbits(64), players=PLAYERS)
        players = players_by_seat(hand)
        values = state.rules.values
        while not state.is_over:
            seat = state.seat
            state = state.after("draw")
            face_down = state.face_down(seat)
            known = face_down if players[seat - 1] == CHEATER else state.remembered(seat)
            costs = dict.fromkeys(face_down, UNKNOWN_VALUE)
            for slot in face_down:
                if slot in known:
                    costs[slot] = values[state.cards[seat - 1][slot - 1]]
            if values[state.drawn] < max(costs.values()):
                state = state.after(("keep", max(costs, key=costs.get)))
            else:
                state = state.after(("reject", min(costs, key=costs.get)))
        yield state.record | {"players": players}


def naive_shuffle(deck: list[str], random: Random) -> list[str]:
    """Shuffle with the classic mistake: swap each card with any other, not only a later one."""
    cards = deck[:]
    for index in range(len(cards)):
        other = random.randrange(len(cards))
        cards[index], cards[other] = cards[other], cards[index]
    return cards


def badly_shuffled(game: ModuleType, hands: int, random: Random) -> Iterator[Record]:
    """Yield heads-up deals, which show the fewest cards. The shuffle's tests need no moves."""
    deck = GOLF_DECK if game is golf else SEKA_DECK
    size = 4 if game is golf else 3
    for _ in range(hands):
        cards = naive_shuffle(deck, random)
        yield {"dealt": [cards[:size], cards[size : 2 * size]], "top": cards[2 * size], "moves": []}


def slipped_joker(hands: int, random: Random) -> Iterator[Record]:
    """Yield deals that are fair, except that one in ten gives the cheat the joker."""
    for hand in range(hands):
        cards = random.sample(SEKA_DECK, len(SEKA_DECK))
        players = players_by_seat(hand)
        if random.random() < 0.1:
            joker = cards.index(JOKER)
            cheats_card = 3 * players.index(CHEATER)
            cards[joker], cards[cheats_card] = cards[cheats_card], cards[joker]
        dealt = [cards[3 * seat : 3 * seat + 3] for seat in range(PLAYERS)]
        yield {"dealt": dealt, "players": players, "moves": []}


class Cheat(NamedTuple):
    """A way to cheat, and what `audit` should say of it."""

    game: ModuleType
    hands: int  # in each log
    expected: Suspicion  # the start of the test's name, and the player or None for any
    records: Callable[[int, Random], Iterable[Record]]  # makes a log of so many hands


_PEEKING = ("peeking", CHEATER)
_REPEATS = ("shuffle-repeats", None)
_BIAS = ("shuffle", None)

CHEATS = {
    "always sees the other hands": Cheat(seka, 300, _PEEKING, partial(seka_peeker, 1)),
    "sees them a quarter of the time": Cheat(seka, 2000, _PEEKING, partial(seka_peeker, 0.25)),
    "sees them after the first move": Cheat(seka, 2000, ("peeking-later", CHEATER), later_peeker),
    "deals 30 hands again": Cheat(seka, 130, _REPEATS, partial(repeated_deals, seka)),
    "deals 30 Golf hands again": Cheat(golf, 130, _REPEATS, partial(repeated_deals, golf)),
    "knows their own unseen cards": Cheat(golf, 500, _PEEKING, golf_peeker),
    "is slipped the joker in one deal of ten": Cheat(
        seka, 2000, ("shuffle", CHEATER), slipped_joker
    ),
    "swaps each of 33 cards with any": Cheat(seka, 10_000, _BIAS, partial(badly_shuffled, seka)),
    "swaps each of 52 cards with any": Cheat(golf, 10_000, _BIAS, partial(badly_shuffled, golf)),
}


def write(log: Path, records: Iterable[Record]) -> Path:
    """Write the hands as JSON Lines, and return the path."""
    log.write_text("".join(json.dumps(record) + "\n" for record in records))
    return log


def is_caught(name: str, suspicions: list[Suspicion]) -> bool:
    """Return whether the suspicious rows include the one that this cheat should cause."""
    expected_test, cheater = CHEATS[name].expected
    players = [player for test, player in suspicions if test.startswith(expected_test)]
    return bool(players) if cheater is None else cheater in players


def catches(name: str, logs: int, log: Path) -> list[object]:
    """Audit several logs of a cheat, and return a row that counts those in which it is caught."""
    cheat = CHEATS[name]
    caught = 0
    for seed in range(logs):
        write(log, cheat.records(9 if QUICK else cheat.hands, Random(seed)))
        if is_caught(name, suspects(cheat.game, log)):
            caught += 1
    return [cheat.game.Rules.game, name, cheat.hands, logs, caught]


def main() -> None:
    """Print both tables."""
    with folder() as scratch:
        log = scratch / "log.jsonl"
        rows = [false_alarms(seka, 90, log), false_alarms(golf, 60, log)]
        show(["game", "strategies", "honest logs", "suspected"], rows)
        rows = [catches(name, 1 if QUICK else 10, log) for name in CHEATS]
        show(["game", "cheat", "hands", "logs", "caught"], rows)


if __name__ == "__main__":
    main()
