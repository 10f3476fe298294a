"""`score` and `odds`: what dealt hands are worth."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from math import comb, prod
from typing import Any

from ...errors import InputError, show
from ...files import FilePath
from ...game.scoring import scoring_work
from ...inputs.cards import SUITS, Cards
from ...inputs.reader import Reader
from ...inputs.values import choice
from ...layout import FREQUENCIES, Column, Layout
from ...report import Row, frequency_rows
from ...runs.work import Command, Direct, Work, new_report
from ..rules.positions import multisets
from ..rules.scoring import KINDS, check_deck_holds, kind, read_cards, score_table
from ..rules.settings import RANKS, SLOTS, Rules, RulesSource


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
    return scoring_work(report, _scorer(rules), reader, cards, file, columns, encoding)


@lru_cache(maxsize=8)
def _scorer(rules: Rules) -> Callable[[str], Row]:
    """A hand is looked up by the sum of its cards' codes, which counts its ranks as the digits of a number."""
    codes = {rank + suit: (SLOTS + 1) ** place for place, rank in enumerate(RANKS) for suit in ("", *SUITS)}
    hands = {
        sum(codes[RANKS[rank]] for rank in hand): (points, kind(hand))
        for hand, points in zip(multisets(SLOTS).tolist(), score_table(rules).tolist())
    }

    def score_hand(text: str) -> Row:
        found = text.split()
        if not codes.keys() >= (distinct := set(found)):
            distinct = set(found := read_cards(text))
        if len(found) != SLOTS:
            raise InputError(f"a Golf hand is {SLOTS} cards, and {show(text)} is {len(found)}")
        if len(distinct) < SLOTS and max(map(len, found)) > 1:  # any deck has four of each bare rank
            check_deck_holds(found, rules.copies(2))
        a, b, c, d = found
        points, name = hands[codes[a] + codes[b] + codes[c] + codes[d]]
        return {"cards": f"{a} {b} {c} {d}", "score": points, "kind": name}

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
