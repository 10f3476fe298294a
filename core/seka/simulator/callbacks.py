"""Putting the kernel's questions to live strategies."""

import threading
from collections.abc import Sequence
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
from ..strategy.compiled_rules import HAND_RECORD
from ..strategy.lineup import alias_rows
from ..strategy.tabular import AnyPolicy
from ..strategy.user_functions import answer_choices, ask_blind_or_join
from .buffers import CERTAIN, DEALT, Trace
from .callback_cache import NO_CARDS, READS_CARDS, CallbackCache, store
from .traces import as_steps

SLOTS = 2**22  # it forgets everything when half of them are taken
VIEWS_KEPT, MANY_QUESTIONS = 10_000, 200_000


class CallbackRunner:
    def __init__(self, rules: Rules, plays: Sequence[AnyPolicy]) -> None:
        self._rules, self._stakes, self._ranking, self._plays = (
            rules,
            betting_rules_of(rules),
            ranking_of(rules),
            plays,
        )
        self.lock = threading.Lock()  # held by whoever reads or adds to the answers
        self._views: dict[int, View] = {}
        self._forget()

    def _forget(self) -> None:
        self.answers, self._stored, self._words = CallbackCache.empty(SLOTS), 0, 0
        self._mixes: dict[object, int] = {}

    def answer(self, trail: Trace, done: int) -> None:
        """Answer the questions that the first `done` hands of a trail ended in."""
        if max(self._stored, self._words) > SLOTS // 2:
            self._forget()
        endings, found = trail.endings[:done], dict[int, int]()
        _, firsts = np.unique(endings["question"], return_index=True)
        for strategy, play in enumerate(self._plays):
            asked = firsts[
                (endings["question"][firsts] != 0) & (endings["strategy"][firsts] == strategy)
            ]
            if isinstance(play, CallbackPolicy) and len(asked):
                with play.calling() as caller:
                    views = self._views_at(trail, asked)
                    for view, (question, *cards) in zip(
                        views, endings[asked][["question", "cards", "reads_cards"]].tolist()
                    ):
                        found[question] = self._ask(play, caller, view, *cards)
                if self._stored > MANY_QUESTIONS:
                    play.warn_of_slowness("keeps coming to positions that it has not met")
        store(
            self.answers, np.array(list(found), np.int64), np.array(list(found.values()), np.int64)
        )
        self._stored += len(found)

    def _views_at(self, trail: Trace, asked: Array) -> list[View]:
        """With no cards in them. Most positions are asked about again, for other cards."""
        if len(self._views) > VIEWS_KEPT:
            self._views.clear()
        hands, ends = trail.asking.view(HAND_RECORD)[:, 0], trail.endings["end"]
        keys = trail.endings["position"][asked].tolist()
        for at, key in zip(asked.tolist(), keys):
            if key not in self._views:
                told = [
                    step
                    for step in as_steps(trail.steps[ends[at - 1] if at else 0 : ends[at]])
                    if step.move != DEALT
                ]
                hand = HandState(
                    *hands[at].copy().item()
                )  # without the copy, its rows would change with the trail
                position = Position(self._rules, self._stakes, hand, tuple(told))
                self._views[key] = view_of(position, position.seat, None, None)
        return [self._views[key] for key in keys]

    def _ask(
        self,
        play: CallbackPolicy,
        caller: FunctionCaller,
        view: View,
        cards: int,
        reads_cards: bool,
    ) -> int:
        if cards == NO_CARDS:
            return int(ask_blind_or_join(caller, view) * CERTAIN)
        holding = self._ranking.holdings[self._ranking.holding[cards]]
        try:
            answer = caller.ask(
                with_cards(
                    view, holding, self._ranking.deck.hand_names[cards] if reads_cards else None
                )
            )
        except NeedsCallback:
            play.warn_of_slowness("reads its cards, and not only its holding")
            return READS_CARDS
        return self._mix(view, answer)

    def _mix(self, view: View, answer: object) -> int:
        key = (
            answer,
            view.legal,
            view.round,
            view.open_stands,
            view.room,
            view.bet > 0,
        )  # all that makes it legal or not
        if key not in self._mixes:
            mix = _laid_out(tuple(sorted(answer_choices(viewed_position(view), answer).items())))
            if self._words + len(mix) > len(self.answers.mixes):
                self.answers = self.answers._replace(
                    mixes=np.concatenate([self.answers.mixes, mix])
                )
            self.answers.mixes[self._words : self._words + len(mix)] = mix
            self._mixes[key], self._words = self._words, self._words + len(mix)
        return self._mixes[key]


@lru_cache(maxsize=4096)
def _laid_out(chances: tuple[tuple[int, float], ...]) -> list[int]:
    return list(alias_rows(PolicyTable.of(np.zeros(1, int), [dict(chances)]))[0])
