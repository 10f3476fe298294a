"""`score` and `odds`: what hands hold, and how often."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Unpack

from ..errors import InputError
from ..files import FilePath
from ..inputs.cards import Cards, parse_cards
from ..inputs.values import Count, choice
from ..report import Row, frequency_rows
from ..runs.scoring import scoring_work
from ..runs.work import Command, Direct, RunOptions, Work, checked, new_report
from .rules import HAND_SIZE, Rules, RulesSource
from .scoring import KINDS, Ranking, ranking_of

METHOD = choice("auto", "exact", "sample")


@Command
def score(
    cards: Cards | None = None, *, file: FilePath | None = None, columns: str | None = None, rules: RulesSource = None
) -> Work:
    """The points of three cards, or of each hand in a file, and the share of all hands that are weaker."""
    rules = Rules.load(rules)
    report = new_report("score", ("cards", "points", "kind", "beats"), rules)
    return scoring_work(report, _scorer(ranking_of(rules)), count_suited_cards, HAND_SIZE, cards, file, columns)


def _scorer(ranking: Ranking) -> Callable[[Cards], Row]:
    def score_hand(cards: Cards) -> Row:
        hand = ranking.deck.read_hand(cards)
        held = ranking.holding_of(hand)
        return {"cards": ranking.deck.write(hand), "points": held.points, "kind": held.kind, "beats": held.beats}

    return score_hand


def count_suited_cards(text: str) -> int:
    return sum(len(card) > 1 for card in parse_cards(text))


@Command
def odds(
    *,
    by: str = "points",
    players: int | str | None = None,
    method: str = "auto",
    samples: Count | None = None,
    rules: RulesSource = None,
    **run: Unpack[RunOptions],
) -> Work:
    """The odds of being dealt each holding, best first; with `players`, of its being the best at the table."""
    rules, by, options = Rules.load(rules), choice("points", "kind").read("by", by), checked(run)
    method = METHOD.read("method", method)
    if players is not None:
        from .showdown.best_holding import best_holding_odds

        return best_holding_odds(rules, by, players, method, samples, options)
    if method == "sample":
        raise InputError("the odds of a dealt hand are always exact; --method sample needs --players")
    holdings = ranking_of(rules).holdings[::-1]

    @Direct
    def produce() -> Iterator[Row]:
        if by == "points":
            return frequency_rows([({"kind": each.kind, "points": each.points}, each.hands) for each in holdings])
        hands: Counter[str] = Counter()
        for each in holdings:
            hands[each.kind] += each.hands
        return frequency_rows([({"kind": kind}, hands[kind]) for kind in KINDS[::-1] if hands[kind]])

    named = ("kind", "points") if by == "points" else ("kind",)
    return Work(new_report("odds", (*named, "hands", "probability", "cumulative"), rules, by=by), produce)
