"""How often `audit` suspects an honest log, and how often it catches each of some cheats.

python benchmarks/audits.py
"""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import cycle
from pathlib import Path
from random import Random
from types import ModuleType

from measuring import QUICK, folder, show

from cardodds import golf, seka

SEKA_DECK = [rank + suit for suit in "cdhs" for rank in "789TJQKA"] + ["6c"]
GOLF_DECK = list("A23456789TJQK" * 4)
SMALL = seka.Rules(max_bet=20, rounds=1)  # for the strategies that must be solved
PLAYERS = 4  # at a table with a cheat, who is player 1
BLUFF_RATE = 0.15

Record = dict[str, object]


def suspects(game: ModuleType, log: Path) -> list[tuple[str, object]]:
    return [
        (row["test"], row["player"])
        for row in game.audit(log).rows
        if row["verdict"] == "suspicious"
    ]


def honest_tables(game: ModuleType, strategy: str) -> list[dict[str, object]]:
    if game is golf:
        forgetful = golf.Rules(peek=3, forget=0.3)
        return [
            {"hands": 400},
            {"hands": 150, "players": 4, "rules": forgetful},
            {"hands": 120, "players": 7},
        ]
    if strategy in ("equilibrium", "expert"):
        return [
            {"hands": 500, "rules": SMALL},
            {"hands": 250, "rules": SMALL, "players": 2 + (strategy == "expert")},
        ]
    return [
        {"hands": 700},
        {"hands": 200, "players": 6},
        {"hands": 250, "players": 4, "rules": "russian", "stack": 60},
    ]


def false_alarms(game: ModuleType, logs: int, log: Path) -> tuple[str, int, int, int]:
    """Each built-in strategy has so many logs, at tables of several sorts."""
    names, alarms, seed = (
        list(dict.fromkeys(row["strategy"] for row in game.strategies().rows)),
        0,
        0,
    )
    for name in names[:1] if QUICK else names:
        for _, table in zip(range(logs), cycle(honest_tables(game, name))):
            seed += 1
            game.simulate(name, seed=seed, rotate=seed % 5 > 0, threads=1, log=log, **table)
            alarms += bool(suspects(game, log))
    return game.Rules.game, len(names), seed, alarms


def seated(hand: int) -> list[int]:
    return [(hand + seat) % PLAYERS + 1 for seat in range(PLAYERS)]


def seka_peeker(share: float, hands: int, dice: Random) -> Iterator[Record]:
    """All stay in with 19 points. In that share of hands, the cheat instead stays in just when nobody is better."""
    for hand in range(hands):
        state, players = seka.State.deal(dice.getrandbits(64), players=PLAYERS), seated(hand)
        state, peeks = state.after("look"), dice.random() < share
        while not state.is_over:
            view = state.view()
            stays = view.points >= 19
            if peeks and players[state.seat - 1] == 1:
                stays = view.beats >= max(state.view(seat).beats for seat in view.seats_in)
            state = state.after(
                next(m for m in ("open", "call", "bet") if m in state.legal) if stays else "fold"
            )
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
            stays = view.points >= 19 or random.random() < BLUFF_RATE
            raises = view.points >= 29 or random.random() < BLUFF_RATE
            if players[state.seat - 1] == 1 and view.round > 1:
                stays = view.beats >= max(state.view(seat).beats for seat in view.seats_in)
                raises = stays
            wishes = ["raise", "open", "call", "bet"] if raises else ["open", "call", "bet"]
            move = next(move for move in wishes if move in state.legal)
            state = state.after(move if stays else "fold")
        yield state.record | {"players": players}


def repeated_deals(game: ModuleType, hands: int, random: Random) -> Iterator[Record]:
    """Yield heads-up deals from a shuffler that starts again from its seed after 100 hands."""
    seed = random.getrandbits(64)
    for hand in range(hands):
        yield game.State.deal(seed, hand % 100 + 1).record | {"hand": hand + 1}


def golf_peeker(hands: int, dice: Random) -> Iterator[Record]:
    """All draw, and swap for their worst card if that gains. Only the cheat knows what the unseen ones are."""
    for hand in range(hands):
        state, players = golf.State.deal(dice.getrandbits(64), players=PLAYERS), seated(hand)
        while not state.is_over:
            state, seat, values = state.after("draw"), state.seat, state.rules.values
            known = state.face_down(seat) if players[seat - 1] == 1 else state.remembered(seat)
            worth = {
                slot: values[state.cards[seat - 1][slot - 1]] if slot in known else 6
                for slot in state.face_down(seat)
            }
            gains = values[state.drawn] < max(worth.values())
            state = state.after(
                ("keep", max(worth, key=worth.get))
                if gains
                else ("reject", min(worth, key=worth.get))
            )
        yield state.record | {"players": players}


def swapped_with_any(deck: list[str], dice: Random) -> list[str]:
    """The classic mistake: each card may change places with any, and not only with a later one."""
    cards = deck[:]
    for place in range(len(cards)):
        other = dice.randrange(len(cards))
        cards[place], cards[other] = cards[other], cards[place]
    return cards


def badly_shuffled(game: ModuleType, hands: int, dice: Random) -> Iterator[Record]:
    """Heads-up, where the fewest cards are seen. The shuffle's tests need no moves."""
    for _ in range(hands):
        cards, size = (
            swapped_with_any(GOLF_DECK if game is golf else SEKA_DECK, dice),
            3 + (game is golf),
        )
        yield {"dealt": [cards[:size], cards[size : 2 * size]], "top": cards[2 * size], "moves": []}


def slipped_joker(hands: int, dice: Random) -> Iterator[Record]:
    for hand in range(hands):
        cards, players = dice.sample(SEKA_DECK, len(SEKA_DECK)), seated(hand)
        if dice.random() < 0.1:
            place, own = cards.index("6c"), 3 * players.index(1)
            cards[place], cards[own] = cards[own], cards[place]
        yield {
            "dealt": [cards[3 * seat :][:3] for seat in range(PLAYERS)],
            "players": players,
            "moves": [],
        }


# For each: the game, the hands, the test that should suspect it and any player, and how to make its log.
CHEATS: dict[
    str, tuple[ModuleType, int, tuple[str, object], Callable[[int, Random], Iterable[Record]]]
] = {
    "always sees the other hands": (seka, 300, ("peeking", 1), partial(seka_peeker, 1)),
    "sees them a quarter of the time": (seka, 2000, ("peeking", 1), partial(seka_peeker, 0.25)),
    "sees them after the first move": (seka, 2000, ("peeking-later", 1), later_peeker),
    "deals 30 hands again": (seka, 130, ("shuffle-repeats", None), partial(repeated_deals, seka)),
    "deals 30 Golf hands again": (
        golf,
        130,
        ("shuffle-repeats", None),
        partial(repeated_deals, golf),
    ),
    "knows their own unseen cards": (golf, 500, ("peeking", 1), golf_peeker),
    "is slipped the joker in one deal of ten": (seka, 2000, ("shuffle", 1), slipped_joker),
    "swaps each of 33 cards with any": (
        seka,
        10_000,
        ("shuffle", None),
        partial(badly_shuffled, seka),
    ),
    "swaps each of 52 cards with any": (
        golf,
        10_000,
        ("shuffle", None),
        partial(badly_shuffled, golf),
    ),
}


def write(log: Path, records: Iterable[Record]) -> Path:
    log.write_text("".join(json.dumps(record) + "\n" for record in records))
    return log


def is_caught(cheat: str, rows: list[tuple[str, object]]) -> bool:
    sort, cheater = CHEATS[cheat][2]
    return any(test.startswith(sort) and cheater in (None, player) for test, player in rows)


def catches(cheat: str, logs: int, log: Path) -> tuple[str, str, int, int, int]:
    game, hands, _, make = CHEATS[cheat]
    made = (write(log, make(9 if QUICK else hands, Random(seed))) for seed in range(logs))
    return (
        game.Rules.game,
        cheat,
        hands,
        logs,
        sum(is_caught(cheat, suspects(game, each)) for each in made),
    )


if __name__ == "__main__":
    with folder() as scratch:
        path = scratch / "log.jsonl"
        rows = [
            false_alarms(game, 1 if QUICK else logs, path)
            for game, logs in ((seka, 90), (golf, 60))
        ]
        show(["game", "strategies", "honest logs", "suspected"], rows)
        show(
            ["game", "cheat", "hands", "logs", "caught"],
            [catches(each, 1 if QUICK else 10, path) for each in CHEATS],
        )
