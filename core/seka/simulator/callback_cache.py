"""What callback policies have answered, so that each is asked only once about a position.

A kernel cannot call a user's function, so it looks the answer up here. If the answer is missing the
hand stops, callbacks.py asks the function, and the hand is played again.

A *question* is a 64-bit hash of all that the player's view shows, with the holding in place of the
cards unless the function reads the cards. Its *answer* is one of:

- for a betting move, the start in `cells` of the alias table of a mixed strategy;
- for a blind or a replay, the probability of accepting it, in parts of CERTAIN;
- READS_CARDS, which says to ask again with the cards in the question.
"""

from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.dealing import random_bits
from ...engine.numba_ext.jit import i64, kernel, kernel_helper, u64
from .buffers import DEALT, Trace

READS_CARDS = -1
NO_CARDS = -1  # in place of the cards of a player who has not looked


class CallbackCache(NamedTuple):
    """A hash table with linear probing, whose length is a power of two."""

    questions: Array  # [slot]; 0 marks a free slot
    values: Array  # [slot]: the answer
    cells: Array  # alias tables, end to end, as `lineup.alias_rows` lays them out

    @classmethod
    def empty(cls, slots: int) -> "CallbackCache":
        """Return a cache with so many slots, and as many words for alias tables."""
        return cls(np.zeros(slots, np.int64), np.zeros(slots, np.int64), np.zeros(slots, np.uint32))


@kernel_helper
def look_up_answer(answers: CallbackCache, hand: Any, moves: int, trace: Trace) -> int:
    """Return the answer for the seat to move, whose legal moves are the mask `moves`.

    If there is none yet, set `hand.question`. Either way, the hand's ending in the trace says what
    the question is about.
    """
    seat = hand.seat
    is_unseen = hand.invited | hand.blind != 0
    # Small facts are packed into one word before they are hashed. A seat or a move takes 5 bits.
    position = 0
    for row in range(hand.first_step, hand.step_count):
        step = trace.steps[row]
        public = 0 if step.move == DEALT else step.paid << 8 | step.loser + 1
        position = _hashed(position, public << 10 | step.seat << 5 | step.move)
    position = _hashed(position, hand.chips[seat])
    position = _hashed(position, hand.pot << 24 | hand.live << 5 | hand.players)
    position = _hashed(position, hand.strategy[seat] << 16 | moves << 5 | seat)

    # A callback policy's buckets are the holdings.
    question = _hashed(position, 0 if is_unseen else hand.bucket[seat] + 1)
    slot = _find_slot(answers.questions, question)
    reads_cards = answers.questions[slot] != 0 and answers.values[slot] == READS_CARDS
    if reads_cards:
        question = _hashed(question, hand.cards[seat])
        slot = _find_slot(answers.questions, question)
    if not answers.questions[slot]:
        hand.question = question

    ending = trace.endings[hand.ending]
    ending.position = position
    ending.strategy = hand.strategy[seat]
    ending.cards = NO_CARDS if is_unseen else hand.cards[seat]
    ending.reads_cards = reads_cards
    return int(answers.values[slot])


@kernel_helper
def _hashed(so_far: int, fact: int) -> int:
    """Return a hash extended by one fact. It is odd, so it never looks like a free slot."""
    return int(i64(random_bits(u64(so_far), random_bits(u64(fact), u64(1)))) | 1)


@kernel_helper
def _find_slot(questions: Array, question: int) -> int:
    """Return the slot that holds a question, or else the free slot where it belongs."""
    mask = len(questions) - 1
    slot = question >> 1 & mask
    while questions[slot] and questions[slot] != question:
        slot = slot + 1 & mask
    return slot


@kernel
def store(answers: CallbackCache, questions: Array, values: Array) -> None:
    """Add the answers to some questions. The caller must keep the table from filling up."""
    for i in range(len(questions)):
        slot = _find_slot(answers.questions, questions[i])
        answers.questions[slot] = questions[i]
        answers.values[slot] = values[i]
