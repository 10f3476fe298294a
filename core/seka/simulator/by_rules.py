"""Playing dealt hands by the rules: the Python side of the kernel in hands.py."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext

import numpy as np

from ...engine.arrays import Array, Scratch
from ...engine.numba_ext.side_by_side import KernelCall
from ...game.callbacks import CallbackPolicy
from ..rules.hand import PAIRWISE
from ..rules.settings import MAX_REPLAYS, Rules
from ..strategy.lineup import joined_trees
from ..strategy.tabular import AnyPolicy
from . import hands
from .buffers import DEAL, ENDING, NO_OUTCOME, PLAYED_HAND, STEP, Batch, Setup, Trace
from .callbacks import CallbackRunner

# The size of one trace.
_TRACE_HANDS = 1024
_TRACE_STEPS = 16_384

_STEP_SPACE = Scratch(STEP)
_ENDING_SPACE = Scratch(ENDING)
_WAITING_SPACE = Scratch(PLAYED_HAND)
_DEAL_SPACE = Scratch(DEAL)
_WORKSPACE = Scratch(PLAYED_HAND)


class RulesPlayer:
    """Plays the hands of one table by the rules, and asks its callback policies what it must.

    Attributes:
        setup: the table as kernels read it.
        has_callbacks: whether any strategy is a callback policy.
        deep_stack: with more chips than these left, every strategy plays as with unlimited chips.
        has_draws_or_shows: whether the betting can turn on a random draw or a private show.
        ignores_the_pot: whether neither a strategy nor a rake depends on the size of the pot.
    """

    def __init__(self, rules: Rules, policies: Sequence[AnyPolicy], setup: Setup) -> None:
        trees = joined_trees(policies)
        self.setup = setup
        self.has_callbacks = any(isinstance(policy, CallbackPolicy) for policy in policies)
        self.deep_stack = trees.deep_stack
        self.has_draws_or_shows = _may_draw(setup) or setup.betting_rules.showdown == PAIRWISE
        self.ignores_the_pot = not (_may_read_pot(setup) or setup.betting_rules.rake.numerator)
        self._tree = trees if trees.size else None
        self._callbacks = CallbackRunner(rules, policies) if self.has_callbacks else None

    def play_remaining(self, batch: Batch) -> None:
        """Play each hand of a dealt batch that has no outcome yet."""
        remaining = np.flatnonzero(batch.row_of == NO_OUTCOME)
        # A question is read from the trace, so callbacks need one.
        for _ in self._run_kernel(batch, remaining, keeps_trace=self.has_callbacks):
            pass

    def play_traced(self, batch: Batch, indices: Array) -> Iterator[tuple[Trace, int]]:
        """Play the hands at some indices. Yield each trace, and how many hands are in it.

        A trace is valid until the next is yielded. A hand that stops at a question comes again in
        a later trace. `indices` is overwritten.
        """
        return self._run_kernel(batch, indices, keeps_trace=True)

    def kernel_call(self, batch: Batch) -> KernelCall:
        """Return the call of a kernel that the other methods make."""
        answers = self._callbacks.answers if self._callbacks else None
        table = (self.setup, answers, self._tree)
        no_hands = (batch, np.arange(0), empty_trace(True), _WORKSPACE(1))
        return KernelCall(hands.play, (*table, *no_hands))

    def _run_kernel(
        self, batch: Batch, indices: Array, keeps_trace: bool
    ) -> Iterator[tuple[Trace, int]]:
        callbacks = self._callbacks
        trace = empty_trace(keeps_trace)
        workspace = _WORKSPACE(1)
        while len(indices):
            with callbacks.lock if callbacks else nullcontext():
                answers = callbacks.answers if callbacks else None
                done = hands.play(self.setup, answers, self._tree, batch, indices, trace, workspace)
                endings = trace.endings[: done if keeps_trace else 0]
                unfinished = endings["index"][endings["question"] != 0]
                if callbacks and len(unfinished):
                    callbacks.answer(trace, done)
            yield trace, done
            # The hands that stopped at a question go back to the front of the queue.
            indices = indices[done - len(unfinished) :]
            indices[: len(unfinished)] = unfinished


def empty_trace(is_kept: bool) -> Trace:
    """Return a trace to fill, in this thread's working memory."""
    return Trace(
        is_kept=is_kept,
        steps=_STEP_SPACE(_TRACE_STEPS),
        endings=_ENDING_SPACE(_TRACE_HANDS),
        waiting=_WAITING_SPACE(_TRACE_HANDS),
        deals=_DEAL_SPACE(_TRACE_HANDS * (MAX_REPLAYS + 1)),
    )


def _may_read_pot(setup: Setup) -> bool:
    """Return whether any strategy's moves may depend on the size of the pot."""
    players = setup.lineup.players
    return bool((players["is_callback"] | players["nodes"] | players["depends_on_price"]).any())


def _may_draw(setup: Setup) -> bool:
    """Return whether any strategy may choose a move or a blind at random."""
    players = setup.lineup.players
    return bool(
        players["is_callback"].any()
        or players["nodes"].any()
        or (players["width"] > 1).any()
        or (players["blind"] % 1).any()
    )
