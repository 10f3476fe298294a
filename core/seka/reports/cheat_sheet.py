"""A cheat sheet in words: its rows, and how to read them."""

from collections.abc import Iterator
from itertools import groupby, zip_longest

from ...report import Row
from ..rules.moves import BET, FOLD, MOVE_NAMES, OPEN, RAISE, amount_of, move_code, move_of
from ..sheet.rows import (
    LONE_ACE,
    POT_MULTIPLES,
    TRIPS_GRADE,
    Joining,
    Section,
    Sheet,
    SheetRow,
    Span,
    has_free_calls,
)

_SECTION_NAMES = {
    Section.NO_BET: "Round 1, no bet",
    Section.SMALLEST_BET: "Round 1, facing a bet of {ante}",
    Section.BLIND_BET: "Round 1, facing a blind",
    Section.RAISE: "Round 1, facing a raise",
    Section.OWN_BLIND: "After your blind, unraised",
    Section.OWN_BLIND_RAISED: "After your blind, raised",
    Section.LATER: "Later",
    Section.LATER_OPENED: "Later, opened",
    Section.REPLAY_NO_BET: "Replay, no bet",
    Section.REPLAY_BET: "Replay, facing a bet",
}


def sheet_rows(sheet: Sheet) -> Iterator[Row]:
    """Yield the sheet as it is printed: `when` each row applies, and what to `play`."""
    for when, line in _lines(sheet):
        yield {"when": when, "play": line if isinstance(line, str) else _ranges(sheet, line)}


def sheet_grid(sheet: Sheet) -> Iterator[Row]:
    """Yield the same rows for `--plot`, with a move such as `raise=20` under each grade."""
    names = sheet.grades.names
    for when, line in _lines(sheet):
        if isinstance(line, str):
            yield {"when": when} | dict.fromkeys(names, line)
            continue
        moves = {name: _move_word(choice) for name, choice in zip(names, line.choices)}
        if _has_bluff(sheet, line):
            moves[LONE_ACE] = moves[LONE_ACE].replace("bet", "bluff")
        yield {"when": when} | moves


def reading_notes(sheet: Sheet) -> Iterator[str]:
    """Yield what a reader needs besides the rows, including what to do where a row cannot apply."""
    rules = sheet.rules
    terms = ["A hand goes by its points."]
    if sheet.grades.names[-1] == TRIPS_GRADE:
        terms = ["A hand goes by its points, and a range with a + includes all trips."]
    if any(_has_bluff(sheet, row) for row in sheet.rows):
        terms.append(f"A bluff is a bet of {rules.ante}.")
    if rules.largest_bet > rules.ante:
        terms.append(f"A first bet of over {rules.ante} counts as a raise.")
        terms.append("'Double' is a raise to twice the bet.")
    if sheet.blinds:
        terms.append("'After your blind' is your next turn, and 'Later' is any other from round 2.")
    elif any(row.section == Section.LATER for row in sheet.rows):
        terms.append("'Later' is from round 2.")
    if rules.ties == "replay":
        terms.append("A replay has rows of its own for round 1.")
    if has_free_calls(rules):
        terms.append(
            "In the size of the pot, a bet is what a call costs you. Call in place of a fold if "
            f"that is free, or in a 'Later' row if the pot is over {POT_MULTIPLES[-1]} bets."
        )
    yield " ".join(terms)
    asking = {"open": "open or ", "pairwise": "show or ", "called": ""}[rules.showdown]
    yield (
        f"If a move is not allowed, call; failing that, {asking}go all-in. If an amount is not "
        "allowed, take the nearest that is."
    )
    yield "The sheet never varies its moves, so an opponent who learns it can exploit it."


def _lines(sheet: Sheet) -> Iterator[tuple[str, SheetRow | str]]:
    """Yield each line's label, and its row or else the one answer that serves for all hands."""
    yield from _blind_lines(sheet)
    for section, rows in groupby(sheet.rows, lambda row: row.section):
        if section == Section.REPLAY_NO_BET and sheet.joining:
            yield from _joining_lines(sheet.joining, sheet.players)
        for row in rows:
            words = [_SECTION_NAMES[section].format(ante=sheet.rules.ante)]
            if section == Section.LATER and sheet.rules.showdown == "open":
                words.append("unopened")
            words += [_condition(row, name, sheet.players) for name in row.conditions]
            yield ", ".join(words), row


def _blind_lines(sheet: Sheet) -> Iterator[tuple[str, str]]:
    runs = [(is_blind, len(list(run))) for is_blind, run in groupby(sheet.blinds)]
    first = 1
    for is_blind, length in runs:
        when = "Offered a blind"
        if len(runs) > 1:
            when += ", seat " + _span(first, first + length - 1)
        yield when, "bet blind" if is_blind else "look at your cards"
        first += length


def _joining_lines(joining: Joining, players: int) -> Iterator[tuple[str, str]]:
    when = "Offered a replay"
    join = "join only if you would be last to move" if joining.only_as_last else "join"
    if not joining.max_tied:
        yield when, "stay out"
    elif joining.max_tied == players - 1:
        yield when, join
    else:
        yield f"{when}, {_span(2, joining.max_tied)} tied", join
        yield f"{when}, {joining.max_tied + 1}+ tied", "stay out"


def _condition(row: SheetRow, name: str, players: int) -> str:
    """Return one of a row's conditions, such as `seat 1-2` or `bet 26+`."""
    low, high = row.conditions[name]
    if name == "pot_multiple":
        return _pot_condition(Span(low, high))
    if name == "bet":
        return f"bet up to {high}" if low is None else f"bet {_span(low, high)}"
    if name == "round":
        return f"round {_span(low or 2, high)}"
    if name == "seat":
        has_earlier_bet = row.section in (Section.SMALLEST_BET, Section.BLIND_BET, Section.RAISE)
        first_seat = 2 if has_earlier_bet else 1
        return f"seat {_span(low or first_seat, high or players)}"
    if name == "behind":
        return f"{_span(low or 0, high)} after you"
    count = _span(low or 1, high)
    if name == "callers":
        return f"{count} in before you"
    return f"{count} opponent" if count == "1" else f"{count} opponents"


def _pot_condition(span: Span) -> str:
    words = ["pot"]
    if span.low is not None:
        words.append(f"over {span.low}")
    if span.high is not None:
        words.append(f"up to {span.high + 1}")
    return " ".join([*words, "bet" if words[-1].endswith(" 1") else "bets"])


def _span(low: object, high: object) -> str:
    if high is None:
        return f"{low}+"
    return str(low) if low == high else f"{low}-{high}"


def _has_bluff(sheet: Sheet, row: SheetRow) -> bool:
    """Return whether a row stays in with a lone ace, and folds the next stronger grade."""
    names = sheet.grades.names
    if LONE_ACE not in names[:-1]:
        return False
    ace = names.index(LONE_ACE)
    return bool(move_of(row.choices[ace]) != FOLD and move_of(row.choices[ace + 1]) == FOLD)


def _ranges(sheet: Sheet, row: SheetRow) -> str:
    """Return a row's moves, as in `8-20 fold, 21-29 call, 30+ raise to 100`."""
    names = sheet.grades.names
    choices = dict(zip(names, row.choices))
    has_bluff = _has_bluff(sheet, row)
    if has_bluff:
        choices[LONE_ACE] = move_code(FOLD)
    runs = [list(run) for _, run in groupby(names, choices.__getitem__)]
    ranges = []
    for run, following in zip_longest(runs, runs[1:]):
        last: str | None = run[-1]
        if following is None and last != run[0]:
            last = None
        elif following and following[0].isdigit():
            last = str(int(following[0]) - 1)  # points that no hand makes would look like a gap
        ranges.append(f"{_span(run[0], last)} {_move_in_words(choices[run[0]])}")
    return ", ".join(ranges) + (f"; bluff with {LONE_ACE}" if has_bluff else "")


def _move_in_words(choice: int) -> str:
    move = move_of(choice)
    amount = amount_of(choice)
    if not amount:
        return "double" if move == RAISE else MOVE_NAMES[move]
    return {BET: "bet {}", RAISE: "raise to {}", OPEN: "open for {}"}[move].format(amount)


def _move_word(choice: int) -> str:
    if amount := amount_of(choice):
        return f"{MOVE_NAMES[move_of(choice)]}={amount}"
    return _move_in_words(choice)
