"""`score` and `odds`: what dealt hands are worth."""

from collections.abc import Callable
from functools import lru_cache

from ...errors import InputError, brief_repr
from ...files import FilePath
from ...game.scoring import Scorer, scoring_work
from ...inputs.cards import SUITS, Cards, cards_text
from ...inputs.cell_reader import CellReader
from ...report import Row
from ...runs.work import Command, Work, new_report
from ..rules.positions import multisets
from ..rules.scoring import check_deck_holds, hand_kind, read_cards, score_table
from ..rules.settings import RANKS, SLOTS, Rules, RulesSource

# The digits of a hand's sum count its ranks.
_CODES = {
    rank + suit: (SLOTS + 1) ** place for place, rank in enumerate(RANKS) for suit in ("", *SUITS)
}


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
    reader = CellReader(lambda text: len(read_cards(text)), SLOTS, suited=False)
    return scoring_work(
        report,
        Scorer(_scorer(rules), _CODES),
        reader,
        cards,
        file=file,
        columns=columns,
        encoding=encoding,
    )


@lru_cache(maxsize=8)
def _scorer(rules: Rules) -> Callable[[Cards], Row]:
    hands = {
        "".join(sorted(RANKS[rank] for rank in hand)): (points, hand_kind(hand))
        for hand, points in zip(multisets(SLOTS).tolist(), score_table(rules).tolist())
    }

    def score_hand(cards: Cards) -> Row:
        found = read_cards(cards)
        if len(found) != SLOTS:
            raise InputError(
                f"a Golf hand is {SLOTS} cards, and {brief_repr(cards_text(cards))} is {len(found)}"
            )
        if len(set(found)) < SLOTS:
            check_deck_holds(found, rules.copies(2))
        points, name = hands["".join(sorted([card[0] for card in found]))]
        return {"cards": " ".join(found), "score": points, "kind": name}

    return score_hand
