"""Putting the kernel's questions to callback policies. callback_cache.py defines a question."""

import threading
from collections.abc import Sequence
from dataclasses import fields
from functools import lru_cache

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import PolicyTable
from ...game.callbacks import CallbackPolicy, FunctionCaller, NeedsCallback
from ..rules.hand import HandState, betting_rules_of
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.settings import Rules
from ..rules.view import View, view_of, viewed_position, with_cards
from ..strategy.lineup import alias_rows
from ..strategy.tabular import AnyPolicy
from ..strategy.user_functions import answer_choices, ask_blind_or_join
from .buffers import CERTAIN, DEALT, Trace
from .callback_cache import NO_CARDS, READS_CARDS, CallbackCache, store
from .traces import as_steps

SLOTS = 2**22  # of the cache, which is emptied when half of them are taken
VIEWS_KEPT = 10_000
MANY_QUESTIONS = 200_000  # after so many, a warning says why the run is slow

_HAND_STATE_FIELDS = len(fields(HandState))  # a PLAYED_HAND starts with them


class CallbackRunner:
    """Asks a table's callback policies, and keeps their `answers` for the kernel.

    All threads share one runner. A thread holds `lock` while it reads or adds to the answers.
    """

    def __init__(self, rules: Rules, policies: Sequence[AnyPolicy]) -> None:
        self.lock = threading.Lock()
        self._rules = rules
        self._betting_rules = betting_rules_of(rules)
        self._ranking = ranking_of(rules)
        self._policies = policies
        self._views: dict[int, View] = {}  # with no cards in them, by the hash of their position
        self._empty_cache()

    def _empty_cache(self) -> None:
        self.answers = CallbackCache.empty(SLOTS)
        self._slots_used = 0
        self._cells_used = 0
        self._table_starts: dict[object, int] = {}

    def answer(self, trace: Trace, done: int) -> None:
        """Answer the questions at which any of the first `done` hands of a trace stopped."""
        if max(self._slots_used, self._cells_used) > SLOTS // 2:
            self._empty_cache()
        endings = trace.endings[:done]
        questions, first_rows = np.unique(endings["question"], return_index=True)
        asking_rows = first_rows[questions != 0]
        found: dict[int, int] = {}
        for strategy, policy in enumerate(self._policies):
            rows = asking_rows[endings["strategy"][asking_rows] == strategy]
            if isinstance(policy, CallbackPolicy) and len(rows):
                found |= self._ask_all(policy, trace, rows)
        values = np.array(list(found.values()), np.int64)
        store(self.answers, np.array(list(found), np.int64), values)
        self._slots_used += len(found)

    def _ask_all(self, policy: CallbackPolicy, trace: Trace, rows: Array) -> dict[int, int]:
        """Return the answer to the question in each of some rows of `trace.endings`."""
        if len(self._views) > VIEWS_KEPT:
            self._views.clear()
        asked = trace.endings[rows][["question", "position", "cards", "reads_cards"]].tolist()
        found = {}
        with policy.calling() as caller:
            for row, (question, position, cards, reads_cards) in zip(rows.tolist(), asked):
                # Most positions are asked about again, for other cards.
                if position not in self._views:
                    self._views[position] = self._view_without_cards(trace, row)
                view = self._views[position]
                found[question] = self._ask(policy, caller, view, cards, reads_cards)
        if self._slots_used > MANY_QUESTIONS:
            policy.warn_of_slowness("keeps coming to positions that it has not met")
        return found

    def _view_without_cards(self, trace: Trace, row: int) -> View:
        ends = trace.endings["steps_end"]
        start = ends[row - 1] if row else 0
        steps = as_steps(trace.steps[start : ends[row]])
        moves = tuple([step for step in steps if step.move != DEALT])
        # Without the copy, the hand's lists would change when the trace is reused.
        hand = HandState(*trace.waiting[row].copy().item()[:_HAND_STATE_FIELDS])
        position = Position(self._rules, self._betting_rules, hand, moves)
        return view_of(position, position.seat, None, None)

    def _ask(
        self,
        policy: CallbackPolicy,
        caller: FunctionCaller,
        view: View,
        cards: int,
        reads_cards: bool,
    ) -> int:
        """Ask one question, and return the answer as the cache holds it."""
        if cards == NO_CARDS:
            return int(ask_blind_or_join(caller, view) * CERTAIN)
        holding = self._ranking.holdings[self._ranking.holding[cards]]
        names = self._ranking.deck.hand_names[cards] if reads_cards else None
        try:
            answer = caller.ask(with_cards(view, holding, names))
        except NeedsCallback:
            policy.warn_of_slowness("reads its cards, and not only its holding")
            return READS_CARDS
        return self._table_start(view, answer)

    def _table_start(self, view: View, answer: object) -> int:
        """Return where the alias table of a function's answer starts, adding it if it is new."""
        # The key holds all that makes the answer legal or not.
        key = (answer, view.legal, view.round, view.open_stands, view.room, view.bet > 0)
        if key not in self._table_starts:
            probabilities = answer_choices(viewed_position(view), answer)
            table = _alias_table(tuple(sorted(probabilities.items())))
            start = self._cells_used
            end = start + len(table)
            if end > len(self.answers.cells):
                longer = np.concatenate([self.answers.cells, table])
                self.answers = self.answers._replace(cells=longer)
            self.answers.cells[start:end] = table
            self._table_starts[key] = start
            self._cells_used = end
        return self._table_starts[key]


@lru_cache(maxsize=4096)
def _alias_table(probabilities: tuple[tuple[int, float], ...]) -> list[int]:
    """Return the words of the alias table for some (code, probability) pairs."""
    policy = PolicyTable.of(np.zeros(1, int), [dict(probabilities)])
    return list(alias_rows(policy)[0])
