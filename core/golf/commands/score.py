"""`score` and `odds`: what dealt hands are worth."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from math import comb, prod
from typing import Any

from ...errors import InputError, show
from ...files import FilePath
from ...game.scoring import Scorer, scoring_work
from ...inputs.cards import SUITS, Cards, as_text
from ...inputs.reader import Reader
from ...inputs.values import choice
from ...layout import FREQUENCIES, Column, Layout
from ...report import Row, frequency_rows
from ...runs.work import Command, Direct, Work, new_report
from ..rules.positions import multisets
from ..rules.scoring import KINDS, check_deck_holds, kind, read_cards, score_table
from ..rules.settings import RANKS, SLOTS, Rules, RulesSource

# The digits of a hand's sum count its ranks.
_CODES = {rank + suit: (SLOTS + 1) ** place for place, rank in enumerate(RANKS) for suit in ("", *SUITS)}


@Command
def score(
    cards: Cards | None = None,
    *,
    file: FilePath | None = None,
    columns: str | None = None,
    encoding: str | None = None,
    rules: RulesSource = None,
) -> Work:
    """The score of four cards, or of each hand in a file."""
    rules = Rules.load(rules)
    report = new_report("score", ("cards", "score", "kind"), rules)
    reader = Reader(lambda text: len(read_cards(text)), SLOTS, suited=False)
    return scoring_work(
        report, Scorer(_scorer(rules), _CODES), reader, cards, file=file, columns=columns, encoding=encoding
    )


@lru_cache(maxsize=8)
def _scorer(rules: Rules) -> Callable[[Cards], Row]:
    hands = {
        "".join(sorted(RANKS[rank] for rank in hand)): (points, kind(hand))
        for hand, points in zip(multisets(SLOTS).tolist(), score_table(rules).tolist())
    }

    def score_hand(cards: Cards) -> Row:
        found = read_cards(cards)
        if len(found) != SLOTS:
            raise InputError(f"a Golf hand is {SLOTS} cards, and {show(as_text(cards))} is {len(found)}")
        if len(set(found)) < SLOTS:
            check_deck_holds(found, rules.copies(2))
        points, name = hands["".join(sorted([card[0] for card in found]))]
        return {"cards": " ".join(found), "score": points, "kind": name}

    return score_hand


@Command
def odds(*, by: str = "score", rules: RulesSource = None) -> Work:
    """The exact odds of each dealt score, lowest first, or of each kind of hand."""
    rules, by = Rules.load(rules), choice("score", "kind").read("by", by)

    @Direct
    def produce() -> Iterator[Row]:
        ways: Counter[Any] = Counter()
        for hand, points in zip(multisets(SLOTS).tolist(), score_table(rules).tolist()):
            suits = prod(comb(rules.copies(2), held) for held in Counter(hand).values())
            ways[points if by == "score" else kind(hand)] += suits
        order = sorted(ways) if by == "score" else KINDS.values()
        return frequency_rows([({by: key}, ways[key]) for key in order])

    layout = Layout(Column(by, "outcome"), FREQUENCIES, chart="probability")
    return Work(new_report("odds", layout, rules, by=by), produce)
