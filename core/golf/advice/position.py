"""Reading a position from the cards that a user gives to `advise`, and checking it."""

from dataclasses import replace

from ...errors import InputError
from ..rules.scoring import check_deck_holds, ranks_of
from ..rules.settings import SLOTS, Rules
from ..strategy.move_values import KnownPosition


def read_position(
    cards: dict[str, list[str]], opponents: list[list[str]], rules: Rules, players: int
) -> KnownPosition:
    """Return the position, or raise an InputError if it cannot occur.

    `cards` holds the flags `up`, `known`, `top`, `drawn` and `seen`. `opponents` are the face-up
    cards of some or all of the other players.
    """
    rules.check_table(players)
    _check_own_cards(cards, rules)
    _check_opponents(opponents, len(cards["up"]), players)
    named = [card for listed in (*cards.values(), *opponents) for card in listed]
    check_deck_holds(named, rules, players)
    ranks = {name: ranks_of(listed) for name, listed in cards.items()}
    unknown = SLOTS - len(ranks["up"]) - len(ranks["known"])
    position = KnownPosition(
        rules,
        players,
        up=ranks["up"],
        down=ranks["known"] + [len(rules.ranks)] * unknown,
        top=ranks["top"][0] if ranks["top"] else None,
        drawn=ranks["drawn"][0] if ranks["drawn"] else None,
        seen=ranks["seen"],
        opponents=[ranks_of(shown) for shown in opponents],
    )
    draws_left = len(position.down) - len(ranks["drawn"])  # one for each turn that is left
    needed = unknown + draws_left
    if position.unseen.sum() < needed:
        raise InputError(
            f"too many cards are out: this position needs {needed} unseen, "
            f"and leaves {position.unseen.sum()}"
        )
    return position


def _check_own_cards(cards: dict[str, list[str]], rules: Rules) -> None:
    up = len(cards["up"])
    known = len(cards["known"])
    if up >= SLOTS:
        raise InputError(
            f"--up has {up} cards; a player with a move to make has at most {SLOTS - 1} face up"
        )
    if up + known > SLOTS:
        raise InputError(f"--up and --known make {up + known} cards, and a player has {SLOTS}")
    if known > rules.peek:
        raise InputError(
            f"--known has {known} cards, but a player sees only {rules.peek}; raise --peek"
        )
    if max(len(cards["top"]), len(cards["drawn"])) != 1:
        raise InputError(
            "give one card as --top (the pile) and, once you have drawn, one as --drawn"
        )


def _check_opponents(opponents: list[list[str]], own_up: int, players: int) -> None:
    if len(opponents) >= players:
        raise InputError(
            f"{len(opponents)} opponents do not fit a table of {players}; raise --players"
        )
    for shown in opponents:
        if len(shown) not in (own_up, own_up + 1):
            raise InputError(
                f"with {own_up} of your cards face up, each opponent shows {own_up} or "
                f"{own_up + 1}, not {len(shown)}"
            )


def with_whole_table(position: KnownPosition, goal: str) -> KnownPosition:
    """Return the position with every opponent in playing order, as playing for `goal` needs.

    Before anybody has moved, the opponents need not be given. Raise an InputError if some are
    missing or out of order, or if too few cards are unseen to play the hand out.
    """
    others = position.players - 1
    shown = [len(cards) for cards in position.opponents]
    if not position.up and not shown:
        position = replace(position, opponents=[[]] * others)
    elif len(shown) != others:
        raise InputError(
            f"playing for the {goal} needs an --opponent for each of the {others} others, not "
            f'{len(shown)}; write --opponent "" for one who has not moved yet, or use --goal score'
        )
    elif shown != sorted(shown):
        raise InputError(
            "give each --opponent in playing order from the next player: "
            "those who show fewer cards come first"
        )
    if not has_cards_to_finish(position):
        turns = len(position.up) + sum(shown)
        buried = len(position.seen)
        if position.top is not None and position.drawn is not None:
            buried += 1
        raise InputError(
            f"too many cards are out: {turns} turns cannot have buried {buried}; check --seen"
        )
    return position


def has_cards_to_finish(position: KnownPosition) -> bool:
    """Return whether the unseen cards can fill every face-down slot, and supply every draw."""
    opponents_down = sum(SLOTS - len(cards) for cards in position.opponents)
    needed = position.down.count(position.unknown_rank) + opponents_down
    # A stock that can run out is made again from the pile, so only a longer one must hold out.
    if position.rules.stock(position.players) >= SLOTS * position.players:
        needed += opponents_down + len(position.down)
    return bool(position.unseen.sum() >= needed)
