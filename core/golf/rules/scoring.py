"""What four cards score, and reading Golf's cards.

Only ranks matter in Golf. In arrays they are numbered from 0 (ace) to 12 (king) and 13 (joker),
and in text each is one character of `RANKS`. Scoring is defined in turns.py; this module applies it
to arrays.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ...engine.arrays import Array
from ...errors import InputError, brief_repr
from ...inputs.cards import (
    JOKER_RANK,
    UNKNOWN,
    Cards,
    cards_text,
    parse_cards,
    refuse_repeats,
    too_many_error,
)
from . import turns
from .positions import multisets
from .settings import RANKS, SLOTS, Rules

# The name of each kind of hand, by how many cards it has of each of its ranks.
KINDS = {
    (1, 1, 1, 1): "no-pair",
    (1, 1, 2): "pair",
    (2, 2): "two-pair",
    (1, 3): "triple",
    (4,): "four",
}

NOT_SEEN = "?"  # the letter of a card that a log or a user writes as xx

_RANK_SET = frozenset(RANKS)


def rank_values(rules: Rules) -> Array:
    """Return the points that each rank in play scores."""
    return np.array([rules.values[rank] for rank in rules.ranks])


def scoring_counts(held: Array, rules: Rules) -> Array:
    """Return how many cards score, 0 or 1, out of each count of cards of one rank."""
    return np.asarray(turns.rank_scores(held, rules.triples == "zero"), np.int8)


def hand_scores(hands: Array, rules: Rules) -> Array:
    """Return the score of each row of ranks."""
    held = (hands[..., None] == np.arange(len(rules.ranks))).sum(axis=-2)
    return np.asarray(scoring_counts(held, rules) @ rank_values(rules))


@lru_cache(maxsize=64)
def score_table(rules: Rules) -> Array:
    """Return the score of every final hand, indexed by `multiset_index`."""
    return hand_scores(multisets(SLOTS, len(rules.ranks)), rules).astype(np.int32)


@lru_cache(maxsize=64)
def scorer(rules: Rules) -> Callable[[str], int]:
    """Return a memoised function that scores four ranks, written as in `66KA`."""
    values = rank_values(rules).tolist()

    @cache
    def score_sorted(hand: str) -> int:
        return turns.score(ranks_of(hand), values, rules.triples == "zero")

    @cache
    def score(hand: str) -> int:
        return score_sorted("".join(sorted(hand)))

    return score


def hand_kind(hand: Sequence[int]) -> str:
    """Return the name in `KINDS` of four ranks."""
    return KINDS[tuple(sorted(Counter(hand).values()))]


def read_cards(cards: Cards, rules: Rules) -> list[str]:
    """Parse Golf cards, with or without suits. An xx is refused, and so is a joker not in play."""
    parsed = parse_cards(cards)
    if UNKNOWN in parsed:
        raise InputError(
            f"{brief_repr(cards_text(cards))}: every card must be known here; "
            "write ranks such as 6 K A"
        )
    refuse_absent_joker(parsed, rules)
    return parsed


def refuse_absent_joker(cards: Sequence[str], rules: Rules) -> None:
    """Raise `InputError` if one of the cards is a joker, and the rules have none."""
    if not rules.jokers and JOKER_RANK in cards:
        raise InputError("these rules have no joker; set how many a deck has, as in --jokers 2")


def check_deck_holds(cards: Sequence[str], rules: Rules, players: int) -> None:
    """Refuse a card or a rank that occurs too often for the decks in play."""
    refuse_absent_joker(cards, rules)
    with_suits = (card for card in cards if len(card) == 2)
    refuse_repeats(with_suits, rules.decks_for(players))
    in_play = rules.cards_in_play(players)
    ranks = "".join([card[0] for card in cards])
    for rank in dict.fromkeys(ranks):
        if ranks.count(rank) > in_play.count(rank):
            name = "the joker" if rank == JOKER_RANK else rank
            raise too_many_error(name, ranks.count(rank), in_play.count(rank))


def read_ranks(groups: Sequence[Any], rules: Rules, players: int) -> list[str]:
    """Return each group of cards as a string of rank letters, with `NOT_SEEN` for an xx.

    Cards that need parsing are also checked against the decks in play. Bare rank letters, as the
    log writes them, skip both steps for speed, so the caller must count those.
    """
    with suppress(TypeError):
        if all(map(_RANK_SET.issuperset, groups)):
            return list(map("".join, groups))
    parsed = [parse_cards(group) for group in groups]
    seen = [card for group in parsed for card in group if card != UNKNOWN]
    check_deck_holds(seen, rules, players)
    return ["".join(map(_rank_letter, group)) for group in parsed]


def _rank_letter(card: str) -> str:
    return NOT_SEEN if card == UNKNOWN else card[0]


def as_logged(ranks: str) -> list[str]:
    """Return rank letters as a log's list of cards, in which `NOT_SEEN` is xx."""
    return [UNKNOWN if rank == NOT_SEEN else rank for rank in ranks]


def ranks_of(cards: Sequence[str]) -> list[int]:
    """Return the rank of each card as a number."""
    return [RANKS.index(card[0]) for card in cards]
