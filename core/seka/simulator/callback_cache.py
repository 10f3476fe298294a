"""What live strategies have answered, so that each is asked only once about a position.

A question is a 64-bit hash of all that the view shows, with the holding in place of the cards unless the
function reads those. Its answer is a place in `mixes` or, before the cards are seen, a chance in 2^32.
"""

from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.dealing import random_bits
from ...engine.numba_ext.jit import i64, kernel, kernel_helper, u64
from .buffers import DEALT, OFF_THE_GRAPH, Trace

READS_CARDS = -1  # the answer about a holding, from a function that needs the very cards
NO_CARDS = -1


class CallbackCache(NamedTuple):
    """A hash table whose length is a power of two. A question of 0 marks a free slot."""

    questions: Array
    values: Array
    mixes: Array

    @classmethod
    def empty(cls, slots: int) -> "CallbackCache":
        return cls(np.zeros(slots, np.int64), np.zeros(slots, np.int64), np.zeros(slots, np.uint32))


@kernel_helper
def look_up_answer(answers: CallbackCache, hand: Any, table: Any, moves: int, trail: Trace) -> int:
    """Or leave the question in `table`, and what it is about in the trail."""
    steps, ending = trail.steps, trail.endings[table.ending]
    seat, question, is_unseen = hand.seat, 0, hand.invited | hand.blind != 0
    for at in range(table.first_step, table.steps):
        step = steps[at]
        public = 0 if step.move == DEALT else step.paid << 8 | step.loser + 1
        question = _hashed(question, public << 10 | step.seat << 5 | step.move)
    question = _hashed(
        _hashed(question, hand.chips[seat]), hand.pot << 24 | hand.live << 5 | hand.players
    )
    question = _hashed(question, table.strategy[seat] << 16 | moves << 5 | seat)
    ending.position = question
    ending.strategy, ending.cards = (
        table.strategy[seat],
        NO_CARDS if is_unseen else table.cards[seat],
    )
    question = _hashed(question, 0 if is_unseen else table.group[seat] + 1)
    slot = _slot(answers.questions, question)
    ending.reads_cards = answers.questions[slot] != 0 and answers.values[slot] == READS_CARDS
    if ending.reads_cards:
        question, steps[table.steps].draw = _hashed(question, table.cards[seat]), OFF_THE_GRAPH
        slot = _slot(answers.questions, question)
    if not answers.questions[slot]:
        table.question = question
    return int(answers.values[slot])


@kernel_helper
def _hashed(so_far: int, fact: int) -> int:
    return int(i64(random_bits(u64(so_far), random_bits(u64(fact), u64(1)))) | 1)


@kernel_helper
def _slot(questions: Array, question: int) -> int:
    slot = question >> 1 & len(questions) - 1
    while questions[slot] and questions[slot] != question:
        slot = slot + 1 & len(questions) - 1
    return slot


@kernel
def store(answers: CallbackCache, questions: Array, values: Array) -> None:
    for each in range(len(questions)):
        slot = _slot(answers.questions, questions[each])
        answers.questions[slot], answers.values[slot] = questions[each], values[each]
