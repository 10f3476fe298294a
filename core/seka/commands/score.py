"""`seka score`: the points and the kind of a hand."""

from typing import Unpack

from ...files import FilePath
from ...game.scoring import Scorer, scoring_work
from ...inputs.cards import Cards
from ...inputs.cell_reader import CellReader
from ...layout import share_column
from ...report import Row
from ...runs.work import Work, command, new_report
from ..rules.deck import count_suited_cards
from ..rules.keywords import RuleKeywords
from ..rules.scoring import Ranking, ranking_of
from ..rules.settings import HAND_SIZE, Rules, RulesSource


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
    """Return the points of three cards, or of each hand in a file.

    `beats` is the share of all hands that are weaker.
    """
    rules = Rules.load(rules)
    report = new_report("score", ("cards", "points", "kind", share_column("beats")), rules)
    reader = CellReader(count_suited_cards, HAND_SIZE)
    scorer = _scorer(ranking_of(rules))
    return scoring_work(
        report, scorer, reader, cards, file=file, columns=columns, sheet=sheet, encoding=encoding
    )


def _scorer(ranking: Ranking) -> Scorer:
    def score_hand(cards: Cards) -> Row:
        hand = ranking.deck.read_hand(cards)
        holding = ranking.holding_of(hand)
        return {
            "cards": ranking.deck.write(hand),
            "points": holding.points,
            "kind": holding.kind,
            "beats": holding.beats,
        }

    # Each card is one bit, so the sum of a hand's codes identifies the hand.
    codes = {ranking.deck.names[card]: 1 << card for card in ranking.deck.cards}
    return Scorer(score_hand, codes)
