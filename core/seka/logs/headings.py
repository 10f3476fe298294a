"""Which column of a notebook holds what: by its heading, or by the user's `--columns`."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...errors import InputError, brief_repr, unknown_name_error
from ...inputs.sheets import SheetRow
from ..rules.entries import MOVES
from ..rules.words import meaning_of, word_key

ColumnChoice = str | Sequence[str] | Mapping[str, str | int] | None

# The other headings of each field, in English, Russian and Ukrainian. A plain `--columns` list
# gives the fields in this order.
_SYNONYMS = {
    "seat": "seat no, seat number, место, позиция, місце, позиція",
    "cards": "my hand, hole cards, holding, карты, рука, на руках, карти",
    "history": """
        moves, what happened, betting, action, actions, how it went,
        ходы, ход, ход игры, история, торговля, торги, действия, что было, что произошло,
        как играли, ходи, хід, хід гри, історія, торгівля, дії, що було, що сталося, як грали
    """,
    "net": """
        result, won lost, win loss, win lose, won or lost, profit, profit loss, p l, winnings, +/-,
        итог, итого, результат, выигрыш, выигрыш проигрыш, выиграл проиграл, прибыль,
        підсумок, виграш, виграш програш, виграв програв, прибуток
    """,
    "players": """
        number of players, no of players, table size,
        игроки, игроков, число игроков, кол во игроков, количество игроков,
        гравці, гравців, кількість гравців
    """,
    "stacks": "stack, стек, стеки, стэк, стэки",
    "hand": """
        #, №, no, hand no, hand number, deal,
        номер, № п п, раздача, номер раздачи, кон, партия, роздача, номер роздачі, партія
    """,
    "shown": """
        shown cards, cards shown, showed, their cards, showdown,
        показали, вскрытие, вскрыли, чужие карты, карты соперников, карты соперника,
        розкриття, чужі карти, карти суперників, карти суперника
    """,
}
FIELDS = tuple(_SYNONYMS)
_ESSENTIAL = ("seat", "cards", "history")
_FIRST_SYNONYMS = {"stack", "result"}  # these yield only to the field's own name
_POSSESSIVES = {"my", "мой", "моя", "мое", "мои", "мій", "моє", "мої"}


def _heading_key(heading: str) -> str:
    """Return a heading without its case, punctuation, or a remark such as `(UAH)` or `, грн`."""
    text = re.sub(r"(?<=\S)\s*(\(.*\)|,.*)$", "", heading.strip())
    if re.fullmatch(r"\+\W*[-−–]|±", text):
        return "±"
    return " ".join(re.findall(r"[^\W_]+|[#№]", word_key(text)))


_FIELD_OF = {field: field for field in FIELDS} | {
    _heading_key(synonym): field
    for field, synonyms in _SYNONYMS.items()
    for synonym in synonyms.split(",")
}


def _field_of(heading: str) -> str | None:
    key = _heading_key(heading)
    first, _, rest = key.partition(" ")
    for spelling in (key, rest if first in _POSSESSIVES else "", key.rstrip(" #№")):
        if spelling in _FIELD_OF:
            return _FIELD_OF[spelling]
    return None


class NotebookHeader(NamedTuple):
    """A notebook's row of headings."""

    row: SheetRow | None  # None if the columns were given by number, and the hands start at once
    columns: dict[str, int]  # the column of each field, from 0

    @property
    def dispensable(self) -> list[str]:
        """The fields whose cells are dropped if they cannot be read, while their row is kept.

        Where `cards` and `history` have their plain names, a heading such as `profit` may be
        over something other than the net.
        """
        if self.row is None:
            return ["shown"]
        cells = dict(enumerate(self.row.cells))
        headings = {
            field: cells.get(column, "").strip().lower() for field, column in self.columns.items()
        }
        is_plain = headings.get("cards") == "cards" and headings["history"] == "history"
        is_net_certain = headings.get("net") in ("net", "result")
        return ["shown", "net"] if is_plain and not is_net_certain else ["shown"]


def read_column_choice(columns: ColumnChoice) -> dict[str, str]:
    """Return the heading or number that `--columns` gives for each field.

    It lists either pairs such as `cards=Mine`, or only the columns, in the order of FIELDS.
    """
    if isinstance(columns, Mapping):
        pairs = [(str(field), str(column)) for field, column in columns.items()]
    else:
        listed = columns if isinstance(columns, list | tuple) else str(columns or "").split(",")
        items = [str(item) for item in listed]
        with_fields = [item.partition("=")[::2] for item in items if "=" in item]
        if len(items) > len(FIELDS) or 0 < len(with_fields) < len(items):
            raise InputError(
                "columns must be pairs such as cards=Mine,history=3, "
                f"or else columns in the order {', '.join(FIELDS)}"
            )
        pairs = with_fields or list(zip(FIELDS, items))
    choice: dict[str, str] = {}
    for written, column in pairs:
        field = _field_of(written)
        if field is None:
            raise unknown_name_error("notebook column", written.strip(), FIELDS)
        if field in choice:
            raise InputError(f"columns gives {field} twice")
        choice[field] = column.strip()
    return {field: column for field, column in choice.items() if column}


def find_header(
    rows: Sequence[SheetRow], choice: Mapping[str, str], required: Sequence[str]
) -> NotebookHeader | None:
    """Return the first row that has the chosen columns and the required fields, if any does."""
    for row in rows:
        chosen = {field: _named_column(name, row) for field, name in choice.items()}
        columns = {field: column for field, column in chosen.items() if column is not None}
        candidates = _candidates(row, columns)
        if len(columns) < len(chosen) or not set(required) <= {*columns, *candidates}:
            continue
        if len(set(columns.values())) < len(columns):
            raise InputError("--columns names one column twice")
        for field, fitting in candidates.items():
            if (column := _best_column(field, fitting, row)) is not None:
                columns[field] = column
        if columns["history"] >= len(row.cells):  # a title
            continue
        is_numbered = choice.get("history", "").isdigit()
        is_a_hand = is_numbered and not candidates and _has_a_move(row.cells[columns["history"]])
        return NotebookHeader(None if is_a_hand else row, columns)
    return None


def _named_column(name: str, row: SheetRow) -> int | None:
    """Return the column with this heading, or at this position from 1."""
    headings = [word_key(cell) for cell in row.cells]
    if name.isascii() and name.isdigit() and len(name) < 5:
        return int(name) - 1 if 1 <= int(name) <= row.width else None
    if headings.count(word_key(name)) > 1:
        raise InputError(f"it has two columns with the heading {brief_repr(name)}; give a number")
    return headings.index(word_key(name)) if word_key(name) in headings else None


def _candidates(row: SheetRow, chosen: Mapping[str, int]) -> dict[str, list[int]]:
    """Return the columns whose headings fit each field that the user has not chosen."""
    candidates: dict[str, list[int]] = {}
    for column, heading in enumerate(row.cells):
        field = _field_of(heading[:100])
        if field and field not in chosen and column not in chosen.values():
            candidates.setdefault(field, []).append(column)
    return candidates


def _best_column(field: str, fitting: list[int], row: SheetRow) -> int | None:
    """Return the column for a field. A synonym yields to the field's own name.

    Two synonyms are an error if the field is essential. Otherwise neither is used.
    """
    headings = {column: row.cells[column].strip().lower() for column in fitting}
    for preferred in ({field}, _FIRST_SYNONYMS):
        best = [column for column in fitting if headings[column] in preferred]
        if len(best) > 1:
            raise InputError(f"it has two columns with the heading {headings[best[0]]}")
        if best:
            return best[0]
    if len(fitting) > 1 and field in _ESSENTIAL:
        either = " or ".join(brief_repr(row.cells[column]) for column in fitting[:2])
        raise InputError(f"its {field} could be {either}; choose with --columns {field}=HEADING")
    return fitting[0] if len(fitting) == 1 else None


def _has_a_move(text: str) -> bool:
    return any(meaning_of(word) in MOVES for word in re.findall(r"[^\W\d]+", text))
