"""`advise`: the expected final score of every legal move in one position."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...engine.arrays import Array
from ...errors import InputError, blaming
from ...inputs.cards import Cards, ace_notes
from ...report import Row
from ...runs.work import Command, Direct, Work, new_report
from ..rules.positions import UNSEEN, number
from ..rules.scoring import check_deck_holds, ranks_of, read_cards, score_table
from ..rules.settings import PLAYERS, RANKS, SLOTS, Rules, RulesSource
from ..rules.view import UNKNOWN_CARD
from ..strategy.induction import TIE, induct, lookahead

COLUMNS = ("move", "target", "value", "value_se", "method")
LOOKAHEAD_NOTE = (
    "lookahead: this turn counts the cards known to be out; later turns are solved by backward induction "
    "against typical discards. Opponents' hidden cards are taken to be random."
)


@dataclass(frozen=True)
class Position:
    up: list[int]
    down: list[int]  # remembered ranks, then UNSEEN
    top: int | None
    drawn: int | None
    unseen: Array  # how many of each rank could be anywhere


@Command
def advise(
    *,
    up: Cards = "",
    known: Cards = "",
    top: Cards = "",
    drawn: Cards = "",
    seen: Cards = "",
    opponents: Sequence[Cards] = (),
    players: int | str | None = None,
    rules: RulesSource = None,
) -> Work:
    """Every legal move, best first. Each of `opponents` is one player's face-up cards."""
    rules = Rules.load(rules)
    given = {"up": up, "known": known, "top": top, "drawn": drawn, "seen": seen}
    cards = {name: _read(name, text) for name, text in given.items()}
    others = [_read("opponent", text) for text in ([opponents] if isinstance(opponents, str) else opponents)]
    size = PLAYERS.read("players", max(2, len(others) + 1) if players is None else players)
    position = _position(cards, others, rules, size)
    exact = len(position.up) == SLOTS - 1 and not others
    options = {name: " ".join(each) for name, each in cards.items()}
    report = new_report("advise", COLUMNS, rules, **options, opponents=list(map(" ".join, others)), players=size)
    report.notes += ace_notes(*given.values(), *opponents)
    if not exact:
        report.note(LOOKAHEAD_NOTE)

    @Direct
    def produce() -> Iterator[Row]:
        values = _move_values(position, rules, size)
        for (move, target), value in sorted(values.items(), key=lambda pair: round(pair[1] / TIE)):
            method = "exact" if exact else "lookahead"
            yield {"move": move, "target": target, "value": value, "value_se": 0.0, "method": method}

    return Work(report, produce)


def _read(name: str, cards: Cards) -> list[str]:
    with blaming(f"--{name}"):
        return read_cards(cards)


def _position(cards: dict[str, list[str]], others: list[list[str]], rules: Rules, players: int) -> Position:
    up, known, top, drawn = (ranks_of(cards[name]) for name in ("up", "known", "top", "drawn"))
    rules.check_table(players)
    if len(up) >= SLOTS:
        raise InputError(f"--up has {len(up)} cards; a player with a move to make has at most {SLOTS - 1} face up")
    if len(up) + len(known) > SLOTS:
        raise InputError(f"--up and --known make {len(up) + len(known)} cards, and a player has {SLOTS}")
    if len(known) > rules.peek:
        raise InputError(f"--known has {len(known)} cards, but a player sees only {rules.peek}; raise --peek")
    if len(top) > 1 or len(drawn) > 1 or not (top or drawn):
        raise InputError("give one card as --top (the pile) and, once you have drawn, one as --drawn")
    if len(others) >= players:
        raise InputError(f"{len(others)} opponents do not fit a table of {players}; raise --players")
    for theirs in others:
        if len(theirs) - len(up) not in (0, 1):
            raise InputError(
                f"with {len(up)} of your cards face up, each opponent shows {len(up)} or {len(up) + 1}, "
                f"not {len(theirs)}"
            )
    out = [card for group in (*cards.values(), *others) for card in group]
    check_deck_holds(out, rules.copies(players))
    unseen = rules.copies(players) - np.bincount(ranks_of(out), minlength=UNSEEN)
    unknown = SLOTS - len(up) - len(known)
    if unseen.sum() < (needed := unknown + (not drawn) + SLOTS - 1 - len(up)):  # with one for each later turn
        raise InputError(f"too many cards are out: this position needs {needed} unseen, and leaves {unseen.sum()}")
    return Position(up, known + [UNSEEN] * unknown, top[0] if top else None, drawn[0] if drawn else None, unseen)


def _move_values(position: Position, rules: Rules, players: int) -> dict[tuple[str, str | None], float]:
    swapping = _swapping(position, rules, players)
    names = {rank: UNKNOWN_CARD if rank == UNSEEN else RANKS[rank] for rank in swapping}

    def turning(rank: int, unseen: Array) -> float:
        return float(swapping[rank] @ unseen / unseen.sum() if rank == UNSEEN else swapping[rank][rank])

    def moves(swap: str, turn: str, card: int, unseen: Array) -> dict[tuple[str, str | None], float]:
        return {(swap, name): float(swapping[rank][card]) for rank, name in names.items()} | {
            (turn, name): turning(rank, unseen) for rank, name in names.items()
        }

    if position.top is None or position.drawn is not None:
        return moves("keep", "reject", position.drawn or 0, position.unseen)
    unseen = position.unseen
    best = [
        unseen[card] * min(moves("keep", "reject", card, unseen - (np.arange(UNSEEN) == card)).values())
        for card in np.flatnonzero(unseen).tolist()
    ]
    return {("draw", None): float(sum(best) / unseen.sum())} | moves("take", "flip", position.top, unseen)


def _swapping(position: Position, rules: Rules, players: int) -> dict[int, Array]:
    """For each face-down rank, the value of each rank's going face up in its place."""
    turn = len(position.up)
    after = score_table(rules)[:, None]
    if turn < SLOTS - 1:
        offered = [card for card in (position.top, position.drawn) if card is not None]
        in_sight = np.bincount(position.up + position.down + offered, minlength=UNSEEN + 1)[:UNSEEN]
        piles = (lookahead(rules, players).piles + TIE) * position.unseen  # TIE: for when only keepers are left
        piles /= piles.sum(axis=1, keepdims=True)
        after = induct(score_table(rules), position.unseen + in_sight, piles, in_sight)[turn + 1].before
    raised = number(np.array([[*position.up, rank] for rank in range(UNSEEN)]))
    return {
        rank: after[raised, number(np.delete(np.array(position.down), place))]
        for place, rank in enumerate(position.down)
    }
