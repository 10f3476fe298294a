"""`golf score`: the score of a finished hand."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Unpack

from ...errors import InputError, brief_repr
from ...files import FilePath
from ...game.scoring import Scorer, scoring_work
from ...inputs.cards import JOKER_RANK, SUITS, Cards, cards_text
from ...inputs.cell_reader import CellReader
from ...report import Row
from ...runs.work import Work, command, new_report
from ..rules.keywords import RuleKeywords
from ..rules.positions import multisets
from ..rules.scoring import check_deck_holds, hand_kind, read_cards, score_table
from ..rules.settings import RANKS, SLOTS, Rules, RulesSource

_WITH_JOKERS = Rules(jokers=1)


@command
def score(
    cards: Cards | None = None,
    *,
    file: FilePath | None = None,
    columns: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    rules: RulesSource = None,
    **_settings: Unpack[RuleKeywords],
) -> Work:
    """Return the score of four cards, or of each hand in a file."""
    rules = Rules.load(rules)
    report = new_report("score", ("cards", "score", "kind"), rules)
    reader = CellReader(partial(_count_cards, rules), SLOTS, suited=False)
    scorer = Scorer(_score_function(rules), _card_codes(rules))
    return scoring_work(
        report, scorer, reader, cards, file=file, columns=columns, sheet=sheet, encoding=encoding
    )


def _count_cards(rules: Rules, text: str) -> int:
    """Return how many cards a cell of a file holds, or raise `InputError` if it is not cards.

    A joker counts under any rules, so that scoring its row says what is wrong. A lone `*` may
    only mark a row, so it counts only if jokers are in play.
    """
    return len(read_cards(text, rules if text.strip() == JOKER_RANK else _WITH_JOKERS))


def _card_codes(rules: Rules) -> dict[str, int]:
    """Make each rank a digit in base five, so that a hand's sum counts its cards of each rank."""
    return {
        rank + suit: (SLOTS + 1) ** digit
        for digit, rank in enumerate(rules.ranks)
        for suit in ("", *SUITS)
    }


@lru_cache(maxsize=8)
def _score_function(rules: Rules) -> Callable[[Cards], Row]:
    """Return a function that gives the row for a hand."""
    every_hand = multisets(SLOTS, len(rules.ranks)).tolist()
    scores_by_ranks = {
        "".join(sorted(RANKS[rank] for rank in hand)): (points, hand_kind(hand))
        for hand, points in zip(every_hand, score_table(rules).tolist())
    }

    def score_hand(cards: Cards) -> Row:
        hand = read_cards(cards, rules)
        if len(hand) != SLOTS:
            raise InputError(
                f"a Golf hand is {SLOTS} cards, and {brief_repr(cards_text(cards))} is {len(hand)}"
            )
        if len(set(hand)) < SLOTS:
            check_deck_holds(hand, rules, players=2)
        points, kind = scores_by_ranks["".join(sorted([card[0] for card in hand]))]
        return {"cards": " ".join(hand), "score": points, "kind": kind}

    return score_hand
