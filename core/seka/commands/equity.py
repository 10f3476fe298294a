"""`equity`: each player's chances at a showdown."""

from collections.abc import Sequence
from functools import partial
from typing import Unpack

from ...errors import InputError, error_context
from ...files import FilePath
from ...inputs.cards import Cards, cyrillic_ace_notes
from ...inputs.cell_reader import CellReader
from ...inputs.hand_lists import HandList
from ...inputs.validators import BOOLEAN, Count, from_numpy, integer_between, one_of_words
from ...runs.jobs import refuse_together, run_length
from ...runs.work import Work, command, new_report, read_run_options
from ..reports.columns import TIES_SPLIT_NOTE
from ..reports.equities import EquityRequest, PotOdds, all_hands_producer, equity_layout
from ..reports.equity_files import answer_file
from ..rules.hand import betting_rules_of
from ..rules.keywords import RunKeywords
from ..rules.pots import rake
from ..rules.scoring import ranking_of
from ..rules.settings import HAND_SIZE, Rules, RulesSource
from ..showdown.matchup import METHOD
from ..showdown.notation import comma_notes, count_cards, read_players

_CHIPS = integer_between(0, 10**12)


@command
def equity(
    hands: str | Sequence[str] = (),
    *,
    players: int | str | None = None,
    dead: Cards = "",
    method: str = "auto",
    samples: Count | None = None,
    fractions: bool = False,
    pot: int | str | None = None,
    to_call: int | str | None = None,
    all: bool = False,
    by: str = "hand",
    file: FilePath | None = None,
    columns: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    device: str = "cpu",
    rules: RulesSource = None,
    **running: Unpack[RunKeywords],
) -> Work:
    """Report each player's probabilities of winning, tying and losing, and their share of the pot.

    Each of `hands` is a player: three cards (`xx` for an unknown one), `random`, or a range such as
    `21+`. With `all`, every distinct hand or holding takes the first seat in turn, and `hands` are
    its opponents. With `file`, each line of the file is a showdown.
    """
    rules = Rules.load(rules)
    ranking = ranking_of(rules)
    method = METHOD.read("method", method)
    options = read_run_options(running, device, method_exact=method == "exact")
    is_chart = BOOLEAN.read("all", all)
    by = one_of_words("hand", "holding").read("by", by)
    texts = _as_texts(hands)
    named = read_players(texts, ranking)
    _check_mode(bool(named), file, is_chart, by)
    with error_context("--dead"):
        dead_cards = tuple(ranking.deck.read_known(dead))
    request = EquityRequest(
        ranking=ranking,
        players=players,
        dead=dead_cards,
        method=method,
        samples=run_length("samples", samples, options),
        fractions=BOOLEAN.read("fractions", fractions),
        call=_read_pot_odds(rules, pot, to_call),
    )

    names = [player.text for player in named]
    question = {
        "hands": names,
        "players": players,
        "dead": ranking.deck.write(dead_cards),
        "method": method,
        "all": is_chart,
        "by": by,
    }
    extras = {"samples": request.samples, "fractions": fractions, "pot": pot, "to_call": to_call}
    all_by = by if is_chart else None
    layout = equity_layout(names, bool(request.call), all_by, can_plot=file is None)
    report = new_report("equity", layout, rules, **question, **extras)
    report.notes += cyrillic_ace_notes(texts, dead, suited=True) + comma_notes(texts)
    if request.call:
        report.note(
            "Break-even and call value hold only if this call is the last payment of the hand."
        )
        if rules.ties == "replay":
            report.note(TIES_SPLIT_NOTE)

    work = Work(report, lambda _: (), options, {**question, "players": str(players)})
    if file is not None:
        work.inputs = [file]
        work.streams = True
        reader = CellReader(count_cards, HAND_SIZE, several=True)
        answer_file(work, request, HandList(file, reader, columns, encoding, sheet))
    elif is_chart:
        work.produce = all_hands_producer(request, named, by, report)
    else:
        work.produce = partial(request.rows, request.plan(named))
    return work


def _as_texts(hands: object) -> list[str]:
    hands = from_numpy(hands)
    if isinstance(hands, list | tuple):
        return [str(hand) for hand in hands]
    return [str(hands)]


def _check_mode(has_hands: bool, file: FilePath | None, is_chart: bool, by: str) -> None:
    """Require either hands or a file, unless it is a chart, whose opponents are optional."""
    refuse_together(file=file, all=is_chart)
    if is_chart:
        return
    if has_hands == (file is not None):
        raise InputError("give the hands, as in AhKh7d random, or --file, or --all")
    if by == "holding":
        raise InputError("--by holding groups the chart of all hands; add --all")


def _read_pot_odds(
    rules: Rules, pot: int | str | None, to_call: int | str | None
) -> PotOdds | None:
    if pot is None and to_call is None:
        return None
    if pot is None or to_call is None:
        raise InputError(
            "--pot and --to-call go together: the pot before the call, and what the call costs"
        )
    price = _CHIPS.read("to_call", to_call)
    total = _CHIPS.read("pot", pot) + price
    return PotOdds(price, total - rake(betting_rules_of(rules), total, 0))
