"""Putting the kernel's questions to live strategies."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np

from ...engine.policy import Policy
from ...game.functions import Caller, Live, SeesTheTable
from ..rules import betting
from ..rules.hand import Hand, stakes_of
from ..rules.moves import Step
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.settings import Rules
from ..rules.view import view_of
from ..strategy.functions import chance_without_cards, choices_in
from ..strategy.tabulated import Play
from .answers import NO_CARDS, READS_CARDS, Answers, store
from .compiled import HAND
from .layout import DEALT, Trail
from .packing import in_parts, laid_out

SLOTS = 2**22  # it forgets everything when half of them are taken


class Questioner:
    def __init__(self, rules: Rules, plays: Sequence[Play]) -> None:
        self._rules, self._stakes, self._ranking, self._plays = rules, stakes_of(rules), ranking_of(rules), plays
        self.lock = threading.Lock()  # held by whoever reads or adds to the answers
        self._forget()

    def _forget(self) -> None:
        self.answers, self._stored, self._words = Answers.empty(SLOTS), 0, 0
        self._mixes: dict[object, int] = {}

    def answer(self, trail: Trail, done: int) -> None:
        """Answer the questions that the first `done` hands of a trail ended in."""
        if max(self._stored, self._words) > SLOTS // 2:
            self._forget()
        endings, found = trail.endings[:done], dict[int, int]()
        starts, steps = [0, *endings["end"].tolist()], trail.steps[list(Step._fields)]
        _, firsts = np.unique(endings["question"], return_index=True)
        for strategy, play in enumerate(self._plays):
            asked = firsts[(endings["question"][firsts] != 0) & (endings["strategy"][firsts] == strategy)]
            if not (isinstance(play, Live) and len(asked)):
                continue
            with play.asking() as caller:
                for at, ending, hand in zip(
                    asked.tolist(), endings[asked].tolist(), trail.asking.view(HAND)[asked, 0].tolist()
                ):
                    *_, question, _, cards, reads_cards = ending
                    told = tuple(
                        Step._make(step) for step in steps[starts[at] : starts[at + 1]].tolist() if step[2] != DEALT
                    )
                    position = Position(self._rules, self._stakes, Hand(*hand), told)
                    found[question] = self._ask(play, caller, position, cards, reads_cards)
        store(self.answers, np.array(list(found), np.int64), np.array(list(found.values()), np.int64))
        self._stored += len(found)

    def _ask(self, play: Live, caller: Caller, position: Position, cards: int, reads_cards: bool) -> int:
        if cards == NO_CARDS:
            return int(in_parts(chance_without_cards(caller, view_of(position, position.seat, None, None))))
        holding = self._ranking.holdings[self._ranking.holding[cards]]
        with suppress(SeesTheTable):
            view = view_of(
                position, position.seat, holding, self._ranking.deck.hand_names[cards] if reads_cards else None
            )
            return self._mix(position, caller.ask(view))
        play.say_why_it_is_slow("reads its cards, and not only its holding")
        return READS_CARDS

    def _mix(self, position: Position, answer: object) -> int:
        hand = position.hand
        key = answer, betting.legal(hand, self._stakes), hand.round, hand.bet, betting.open_stands(hand, self._stakes)
        if key not in self._mixes:
            mix = _laid_out(tuple(sorted(choices_in(position, answer).items())))
            if self._words + len(mix) > len(self.answers.mixes):
                self.answers = self.answers._replace(mixes=np.concatenate([self.answers.mixes, mix]))
            self.answers.mixes[self._words : self._words + len(mix)] = mix
            self._mixes[key], self._words = self._words, self._words + len(mix)
        return self._mixes[key]


@lru_cache(maxsize=4096)
def _laid_out(chances: tuple[tuple[int, float], ...]) -> list[int]:
    return list(laid_out(Policy.of(np.zeros(1, int), [dict(chances)]))[0])
