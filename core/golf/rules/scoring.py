"""What four cards score. Ranks are numbered from 0 (ace) to 12 (king)."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ...engine.arrays import Array
from ...errors import InputError, brief_repr
from ...inputs.cards import JOKER, UNKNOWN, Cards, cards_text, parse_cards, refuse_repeats
from . import turns
from .positions import multisets
from .settings import RANKS, SLOTS, Rules

KINDS = {
    (1, 1, 1, 1): "no-pair",
    (1, 1, 2): "pair",
    (2, 2): "two-pair",
    (1, 3): "triple",
    (4,): "four",
}

NOT_SEEN = "?"  # stands for a rank, where a card is written xx

_RANK_SET = frozenset(RANKS)


def rank_values(rules: Rules) -> Array:
    return np.array([rules.values[rank] for rank in RANKS])


def scoring_counts(held: Array, rules: Rules) -> Array:
    """How many cards score, of `held` cards of one rank."""
    return np.asarray(turns.counts(held, rules.triples == "zero"), np.int8)


def hand_scores(hands: Array, rules: Rules) -> Array:
    """The score of each row of ranks."""
    held = (hands[..., None] == np.arange(len(RANKS))).sum(axis=-2)
    return np.asarray(scoring_counts(held, rules) @ rank_values(rules))


@lru_cache(maxsize=64)
def score_table(rules: Rules) -> Array:
    """The score of every final hand, in the order of `multisets`."""
    return hand_scores(multisets(SLOTS), rules).astype(np.int32)


@lru_cache(maxsize=64)
def scorer(rules: Rules) -> Callable[[str], int]:
    """A function that scores four ranks, written as in `66KA`."""
    values = rank_values(rules).tolist()
    by_ranks = cache(lambda hand: turns.score(ranks_of(hand), values, rules.triples == "zero"))
    return cache(lambda hand: by_ranks("".join(sorted(hand))))


def hand_kind(hand: Sequence[int]) -> str:
    return KINDS[tuple(sorted(Counter(hand).values()))]


def read_cards(cards: Cards) -> list[str]:
    """Golf cards, with or without suits."""
    found = parse_cards(cards)
    if JOKER in found or UNKNOWN in found:
        raise InputError(
            f"{brief_repr(cards_text(cards))}: Golf has no joker or unknown card; write ranks such as 6 K A"
        )
    return found


def check_deck_holds(cards: Sequence[str], copies: int) -> None:
    refuse_repeats((card for card in cards if len(card) == 2), copies // 4)
    refuse_repeats((card[0] for card in cards), copies)


def read_ranks(groups: Sequence[Any], copies: int) -> list[str]:
    """Each group as a letter for each card, or NOT_SEEN. No card may appear more often than the decks hold it."""
    try:
        if all(
            map(_RANK_SET.issuperset, groups)
        ):  # the quick way, for ranks as the log writes them
            return list(map("".join, groups))
    except TypeError:
        pass
    cards = [parse_cards(group) for group in groups]
    check_deck_holds(
        read_cards([card for group in cards for card in group if card != UNKNOWN]), copies
    )
    return ["".join(NOT_SEEN if card == UNKNOWN else card[0] for card in group) for group in cards]


def as_logged(ranks: str) -> list[str]:
    return [UNKNOWN if rank == NOT_SEEN else rank for rank in ranks]


def ranks_of(cards: Sequence[str]) -> list[int]:
    return [RANKS.index(card[0]) for card in cards]
