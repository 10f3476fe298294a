"""The grammar of a written hand: who did what, before any of it is tried against the rules.

    entry = [[name,]... name and]... [name] verb [[with] rival] [[to | by] amount] [[with] cards]
          | everybody (fold | decline)

Any unknown word could be a name, so a mistyped move could pass for one and shift every later move
to the wrong seat. `_check_names` refuses a name wherever that is plausible.
"""

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from ...errors import InputError, brief_repr
from ...inputs.cards import parse_cards
from . import words
from .moves import MOVE_NAMES
from .scoring import KINDS
from .settings import HAND_SIZE, MAX_PLAYERS
from .tokens import BREAK, CARDS, COLON, NAME, NUMBER, Token, read_tokens
from .words import (
    AND,
    BY,
    EVERYBODY,
    HAD,
    LOST,
    MAX,
    MIN,
    NEW_CARDS,
    SOMEONE,
    TIE,
    TO,
    WON,
    WRITER,
    word_key,
)

MOVES = {*MOVE_NAMES, words.ASK_TO_SEE}
OUTCOMES = {WON, LOST}

_VERBS = MOVES | OUTCOMES | {HAD, TIE, NEW_CARDS}
_ASKING_VERBS = {"open", "show", words.ASK_TO_SEE}
_PEOPLE = {NAME, WRITER, SOMEONE}
_SMALL_WORDS = {words.FILLER, words.CHIPS, words.OWNER, words.WITH, AND}  # some are also initials
_END = Token("", "end")
_TYPO_LIKENESS = 0.8  # difflib's ratio, from which a word is taken for a mistyped move
_MAX_NAMES_CHECKED = 40  # more than a table seats, so a history with more is refused anyway


class Entry(NamedTuple):
    """One thing that a history says, such as `Dima raised to 50`."""

    text: str  # as it was written
    meaning: str  # of its verb
    name: str = ""  # a name as written, a seat's number, WRITER, SOMEONE, EVERYBODY or nothing
    number: str = ""  # as written, or MIN or MAX
    link: str = ""  # TO or BY, if such a word stood before the number
    cards: str = ""  # or a holding
    tied: tuple[str, ...] = ()  # the names or seats of a tie
    is_declined: bool = False  # whether the name has a case ending, as in Russian
    starts_clause: bool = False
    rival: str = ""  # the player who is asked to show, as in `Dima showed with Kolya`


def read_entries(text: str, known_names: Collection[str] = ()) -> list[Entry]:
    """Return the entries of a history, or raise an InputError that names the word at fault.

    `known_names` are sure to be players' names. They may have several words.
    """
    parser = _Parser(_with_names_marked(read_tokens(text), known_names))
    entries = parser.entries()
    _check_names(entries, {*map(word_key, known_names), *parser.labels})
    return entries


def _with_names_marked(tokens: list[Token], known_names: Collection[str]) -> list[Token]:
    """Return the tokens without fillers, and with each name as one NAME.

    A word of the table is a name where it can be nothing else: an initial, or Max.
    """
    known = set(map(word_key, known_names))
    has_names = any(token.meaning in _PEOPLE for token in tokens)
    marked: list[Token] = []
    for token, following in zip(tokens, [*tokens[1:], _END]):
        before = marked[-1] if marked else Token("", BREAK)
        could_be_subject = following.meaning in _VERBS | {COLON}
        is_initial = len(token.text) == 1 and token.text.isupper() and token.meaning in _SMALL_WORDS
        if is_initial and could_be_subject and before.meaning == BREAK:
            token = Token(token.text, NAME)
        elif token.meaning == MAX and has_names:
            token = _max_as_amount_or_name(token, before, following)
        elif token.meaning == NUMBER and following.meaning == COLON and before.meaning == BREAK:
            token = Token(token.text, NAME)  # a seat

        both = f"{before.text} {token.text}"
        is_one_name = following.meaning == COLON or word_key(both) in known
        if before.meaning == token.meaning == NAME and is_one_name:
            marked[-1] = Token(both, NAME)
        elif token.meaning not in (words.FILLER, words.CHIPS):
            marked.append(token)
    return marked


def _max_as_amount_or_name(token: Token, before: Token, following: Token) -> Token:
    """Return `max` as an amount if it follows a bet, raise or open, and otherwise as a name."""
    if before.meaning == TO:
        return token
    if before.meaning not in ("bet", "raise", "open"):
        return Token(token.text, NAME)
    if token.text.istitle() and following.meaning in _VERBS:
        written = f"{before.text} {token.text} {following.text}"
        raise InputError(
            f"in {brief_repr(written)}, {token.text} could be an amount or a player; add a comma"
        )
    return token


class _Parser:
    """Reads entries from tokens. `labels` collects the keys of the names before a colon."""

    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self._next = 0
        self.labels: set[str] = set()

    def entries(self) -> list[Entry]:
        """Return all the entries."""
        entries: list[Entry] = []
        starts_clause = True
        while self._peek() is not _END:
            if self._take(BREAK, COLON):
                starts_clause = True
            elif all_fold := self._all_fold():
                entries.append(all_fold)
                starts_clause = True
            elif not self._take(AND):
                previous = None if starts_clause or not entries else entries[-1]
                self._add_entries(entries, previous)
                starts_clause = False
        return entries

    def _peek(self, ahead: int = 0) -> Token:
        index = self._next + ahead
        return self._tokens[index] if index < len(self._tokens) else _END

    def _take(self, *meanings: str) -> Token | None:
        """Consume and return the next token, if it has one of these meanings."""
        token = self._peek()
        if token.meaning not in meanings:
            return None
        self._next += 1
        return token

    def _text_since(self, start: int) -> str:
        text = " ".join(token.text for token in self._tokens[start : self._next])
        return text.replace(" = ", "=").replace(" :", ":").replace(" ,", ",")

    def _all_fold(self) -> Entry | None:
        """Consume a phrase such as `all fold`, if one comes next, and return its entry."""
        meaning = self._peek(1).meaning
        if self._peek().meaning != EVERYBODY or meaning not in ("fold", "decline"):
            return None
        start = self._next
        self._next += 2
        return Entry(self._text_since(start), meaning, EVERYBODY, starts_clause=True)

    def _add_entries(self, entries: list[Entry], previous: Entry | None) -> None:
        """Add an entry for each subject of the next verb. `previous` is in the same clause."""
        start = self._next
        is_declined = bool(self._take(words.OWNER))
        names = self._subjects()
        if names and self._skip_look() and self._peek().meaning not in _VERBS:
            return
        verb = self._take(*_VERBS)
        if verb is None and self._peek().meaning not in (CARDS, NUMBER):
            raise _stray_word_error(self._tokens[start], self._peek())
        # Cards or points with no verb are what somebody had.
        entry = Entry("", verb.meaning if verb else "", starts_clause=previous is None)
        if is_declined and not verb:
            entry = entry._replace(meaning=HAD)
        if entry.meaning == TIE:
            tied = tuple(names or self._tied_players())
            entries.append(entry._replace(text=self._text_since(start), tied=tied))
            return
        if entry.meaning in _ASKING_VERBS:
            entry = entry._replace(rival=self._rival(has_subject=bool(names)))
        entry = self._with_arguments(entry)
        if not names and entry.meaning in OUTCOMES | {HAD}:
            names = [previous.name] if previous else self._name_after_verb()
        entry = entry._replace(text=self._text_since(start), is_declined=is_declined)
        if not names and previous and _is_one_blind(previous, entry):
            text = f"{previous.text} {entry.text}"
            number = previous.number or entry.number
            entries[-1] = previous._replace(text=text, meaning="blind", number=number)
        else:
            entries += [entry._replace(name=name) for name in names or [""]]

    def _subjects(self) -> list[str]:
        """Consume names that are joined by commas and `and`, and any colon after them."""
        names = self._start_of_list()
        while person := self._take(*_PEOPLE):
            names.append(_name_of(person))
            if self._take(COLON):
                self.labels.add(word_key(person.text))
            if not self._is_joined(-1):
                break
            self._take(AND)
        return names

    def _start_of_list(self) -> list[str]:
        """Consume the names that have a comma after them, in a list such as `A, B, C and D`.

        Without the final `and`, or without a capital letter, such a word may be a mistyped move.
        """
        names = []
        ahead = 0
        while _is_proper_name(self._peek(ahead)) and self._peek(ahead + 1).text == ",":
            names.append(_name_of(self._peek(ahead)))
            ahead += 2
        if self._peek(ahead).meaning not in _PEOPLE or not self._is_joined(ahead):
            return []
        self._next += ahead
        return names

    def _is_joined(self, ahead: int) -> bool:
        """Return whether `and` and another name follow the token so many tokens ahead."""
        return self._peek(ahead + 1).meaning == AND and self._peek(ahead + 2).meaning in _PEOPLE

    def _rival(self, has_subject: bool) -> str:
        """Consume and return the name of the player who is asked to show, if one comes next."""
        if self._peek().meaning == words.WITH and self._peek(1).meaning in _PEOPLE:
            self._take(words.WITH)
        elif not (has_subject and self._is_object()):
            return ""
        person = self._take(*_PEOPLE)
        return _name_of(person) if person else ""

    def _is_object(self) -> bool:
        """Return whether a name comes next that cannot be the subject of a later verb."""
        ends_clause = self._peek(1).meaning in (BREAK, AND, _END.meaning)
        return self._peek().meaning in _PEOPLE and ends_clause and not self._is_joined(0)

    def _skip_look(self) -> bool:
        """Consume `looked and`, so that the name before it goes with the move after it."""
        if not self._take("look"):
            return False
        while self._take(AND, BREAK):
            pass
        return True

    def _name_after_verb(self) -> list[str]:
        """Consume a name that ends its clause, as in the Russian word order `won Dima`."""
        ends_clause = self._peek(1).meaning in (BREAK, _END.meaning)
        person = self._take(*_PEOPLE) if ends_clause else None
        return [_name_of(person)] if person else []

    def _tied_players(self) -> list[str]:
        """Consume the seats or names after `tie`, up to the subject of the next verb."""
        self._take(TO, COLON)
        tied: list[str] = []
        while len(tied) <= MAX_PLAYERS:
            gap = 1 if self._peek().meaning in (AND, BREAK) else 0
            token = self._peek(gap)
            if token.meaning == NUMBER:
                tied += token.text.split(",")
            elif token.meaning in _PEOPLE and not self._is_subject(gap):
                tied.append(_name_of(token))
            else:
                break
            self._next += gap + 1
        return tied

    def _is_subject(self, ahead: int) -> bool:
        """Return whether the name so many tokens ahead has a verb, alone or with other names."""
        while self._is_joined(ahead):
            ahead += 2
        return self._peek(ahead + 1).meaning in _VERBS | {COLON}

    def _with_arguments(self, entry: Entry) -> Entry:
        """Consume the amount and the cards that follow a verb."""
        self._take(COLON)
        if entry.meaning in (HAD, NEW_CARDS):
            self._take(TO)
            self._take(BREAK)
            return entry._replace(cards=self._cards())
        if self._peek().meaning == BREAK and self._peek(1).meaning in (NUMBER, MIN, MAX):
            self._take(BREAK)
        link = self._take(TO, BY)
        is_points = self._peek(1).meaning == words.POINTS
        number = None if is_points else self._take(NUMBER, MIN, MAX)
        if link and not number and (link.text, entry.meaning) != ("=", "show"):
            raise InputError(f"{brief_repr(link.text)} in the history needs an amount after it")
        if number:
            written = number.text if number.meaning == NUMBER else number.meaning
            implied_link = BY if written.startswith("+") else ""
            entry = entry._replace(number=written, link=link.meaning if link else implied_link)
        has_points = self._peek(1).meaning == words.POINTS
        if self._take(words.WITH) or has_points or self._peek().meaning == CARDS:
            entry = entry._replace(cards=self._cards())
        return entry

    def _cards(self) -> str:
        """Consume a hand of cards or a holding, and return it. Commas may separate the cards."""
        first = self._take(CARDS, NUMBER, NAME)  # a NAME here is mistyped cards
        if first is None:
            before = self._tokens[self._next - 1].text
            raise InputError(f"{brief_repr(before)} in the history needs cards after it")
        cards = first.text
        wanted = NUMBER if cards.lower() in KINDS else CARDS
        while first.meaning == CARDS:
            gap = 1 if self._peek().text == "," else 0
            if self._peek(gap).meaning != wanted or self._peek(gap).text.lower() in KINDS:
                break
            if wanted == CARDS and len(parse_cards(cards, suited=True)) >= HAND_SIZE:
                break
            cards += f" {self._peek(gap).text}"
            self._next += gap + 1
            if wanted == NUMBER:
                break
        self._take(words.POINTS)
        return cards


def _name_of(person: Token) -> str:
    return person.text if person.meaning == NAME else person.meaning


def _is_proper_name(token: Token) -> bool:
    return token.meaning == WRITER or (token.meaning == NAME and token.text.istitle())


def _is_one_blind(first: Entry, second: Entry) -> bool:
    """Return whether two entries are one player's blind, as in `Dima bet 5 blind`."""
    meanings = (first.meaning, second.meaning)
    is_blind = meanings in (("bet", "blind"), ("raise", "blind"), ("blind", "bet"))
    return is_blind and bool(first.name) and not (first.number and second.number)


def _stray_word_error(first: Token, following: Token) -> InputError:
    """Return the error for an entry that starts with `first`, and has `following` for its verb."""
    for token in (first, following):
        word = brief_repr(token.text)
        if token.meaning == words.CHECK:
            return InputError(f"{word} in the history is not legal, as nobody may check in Seka")
        if token.meaning in (words.VAGUE, EVERYBODY):
            return InputError(f"{word} in the history is unclear; write each player's move in turn")
    if first.meaning in _PEOPLE and following.meaning == NAME:
        written = brief_repr(f"{first.text} {following.text}")
        hint = _typo_hint(following.text) or _typo_hint(first.text)
        if not hint and following.text.islower():
            hint = "; write a word such as fold, bet, call or raise"
        hint = hint or "; after a name of two words, put a colon"
        return InputError(f"{written} in the history has no move{hint}")
    return InputError(
        f"{brief_repr(first.text)} in the history is not a move, nor a name with a move after it"
        + _typo_hint(first.text)
    )


def _typo_hint(word: str) -> str:
    move = _likely_move(word_key(word))
    return f"; did you mean {move}?" if move else ""


@lru_cache(maxsize=256)
def _likely_move(key: str) -> str | None:
    """Return the move word that an unknown word nearly spells. Short ones resemble too much."""
    from difflib import get_close_matches

    moves = [word for word, meaning in words.MEANINGS.items() if meaning in MOVES and len(word) > 3]
    return next(iter(get_close_matches(key[:40], moves, n=1, cutoff=_TYPO_LIKENESS)), None)


def _check_names(entries: list[Entry], certain: set[str]) -> None:
    """Refuse a name that may as well be a mistyped move. The keys in `certain` are names.

    Names are safe if there are several moves and each has one. Otherwise a name must not resemble
    a move, and needs a capital letter unless punctuation shows where each move starts.
    """
    moves = [entry for entry in entries if entry.meaning in MOVES]
    if len(moves) > 1 and all(entry.name for entry in moves):
        return
    is_punctuated = all(entry.starts_clause for entry in moves)
    names = dict.fromkeys(entry.name for entry in moves)
    for name in list(names)[:_MAX_NAMES_CHECKED]:
        if name in ("", WRITER, SOMEONE, EVERYBODY) or word_key(name) in certain:
            continue
        likely = _likely_move(word_key(name))
        if likely or not (is_punctuated or name.istitle()):
            raise InputError(
                f"{brief_repr(name)} in the history could be a name or a mistyped "
                f"{likely or 'move'}; correct it, or put a colon after a name"
            )
