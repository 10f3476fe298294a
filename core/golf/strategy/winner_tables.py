"""The tables that `winner` reads in simulator/readers/: distributions of the final score.

`expert` needs only the mean of a final score, but the probability of winning needs its whole
distribution. These come from evaluating the policy of `lookahead` backwards from the last turn,
in the model of induction.py, with a distribution in place of each value.

A *level* is one of the `LEVELS` likeliest final scores. Any other score is rounded to the nearest
level, so that the tables have one size under any rules.

A *tell* is taking or keeping a costly card that matches nothing face up, which suggests that its
twin is face down. An opponent's tables are split by whether they have shown one. So here a
*public row* (expert_tables.py) is the flat index of [up row, has shown a tell, cards remembered].

An axis "level and rank" is indexed by `level * PADDED_RANKS + rank`, which is the layout that
`weighted_row_sum` reads.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array, aligned
from ..rules.positions import DRAWN, TOP, numbering, turn_layout
from ..rules.scoring import rank_values, score_table
from ..rules.settings import DRAW, KEEP, REJECT, SLOTS, TAKE, Rules
from .expert_tables import COUNTING_FROM, LookaheadModel, lookahead_model, rounded
from .induction import (
    UNREACHED_WEIGHT,
    Lookahead,
    expectation,
    face_down_probabilities,
    forward_pass,
    lookahead,
    move_probability_lookup,
    reach_of,
    remembered_cards,
)

LEVELS = 32
PADDED_RANKS = 16  # the 13 or 14 ranks, padded to whole vectors

_PROBABILITY_STEPS = 2**20  # a float32 holds every multiple of one such step exactly


class ScoreDistributions(NamedTuple):
    """How a player who goes on as `lookahead` would finish, as an opponent would estimate it."""

    scores: Array  # [level]: the score
    mean: float  # of a hand's score
    deviation: float  # the standard deviation of a hand's score
    # [public row, level]: the probability of that level. The final hands follow the last up row.
    public: Array
    public_by_pile: Array  # [public row, level and rank]: the same, if that rank is on the pile
    # For a single hand, [LEVELS * the rival's level + a player's level]: 1 if the player is ahead,
    # 1/2 for a tie, or 0.
    hand_race: Array
    ahead: Array  # [public row, level]: the mean of `hand_race` over that rival's levels


class WinnerPolicy(NamedTuple):
    """All that the kernels need to play `winner`."""

    model: LookaheadModel
    distributions: ScoreDistributions
    level: Array  # [final hand]: its level
    own: list[Array]  # [turn][position, level]: the probability of that level, as the player knows
    # [turn][up, next down, level and rank]: `own` in the next position, if that rank goes face up.
    # It is empty from `COUNTING_FROM` on, where the kernel works that out during play.
    own_by_new_rank: list[Array]
    tells: Array  # [up row, rank]: whether taking or keeping that rank is a tell


class _TurnDistributions(NamedTuple):
    """The distribution of the final level in the positions of one turn."""

    downs: Array  # the face-down multisets that `peek` allows
    given_pile: Array  # [up, index in `downs`, rank on the pile, level]
    before: Array  # [up, down, level]: the card on the pile is not yet known


def build(rules: Rules, players: int) -> WinnerPolicy:
    """Return `winner` for this table."""
    hand_probabilities = reach_of(None, rules, players)[SLOTS][:, 0]
    hand_scores = score_table(rules)
    mean = float(rounded(hand_probabilities @ hand_scores))
    deviation = float(rounded(np.sqrt(hand_probabilities @ (hand_scores - mean) ** 2)))
    scores, level = _choose_levels(hand_scores, hand_probabilities)

    turns = _evaluate_policy(lookahead(rules, players), level, rules.peek)
    own = [_as_float32(turn.before) for turn in turns]
    tells = _tells(rules, players)
    reach = _reach_by_tell(rules, players, tells)
    public, public_by_pile = _public_distributions(turns, reach, level, rules)
    hand_race = (1 + np.sign(scores[:, None] - scores)) / 2
    distributions = ScoreDistributions(
        scores=scores,
        mean=mean,
        deviation=deviation,
        public=aligned(public),
        public_by_pile=aligned(public_by_pile),
        hand_race=aligned(hand_race.ravel()),
        # These sums of half steps are exact in any order, and so on any processor.
        ahead=aligned(public @ hand_race),
    )
    return WinnerPolicy(
        model=lookahead_model(rules, players),
        distributions=distributions,
        level=level,
        own=[table.reshape(-1, LEVELS) for table in own],
        own_by_new_rank=_by_new_rank(own, len(rules.ranks)),
        tells=np.vstack(tells),
    )


def _choose_levels(hand_scores: Array, hand_probabilities: Array) -> tuple[Array, Array]:
    """Return the score of each level, in increasing order, and the level of each final hand."""
    scores, score_of_hand = np.unique(hand_scores, return_inverse=True)
    probabilities = rounded(np.bincount(score_of_hand, hand_probabilities))
    likeliest = np.sort(scores[np.argsort(-probabilities, kind="stable")[:LEVELS]])
    level_scores = np.pad(likeliest, (0, LEVELS - len(likeliest)), "edge")
    nearest_level = np.abs(hand_scores[:, None] - level_scores).argmin(axis=1)
    return level_scores.astype(np.float32), nearest_level.astype(np.uint8)


def _tells(rules: Rules, players: int) -> list[Array]:
    """Return [turn][up, rank]: whether the rank is above the mean value and is not face up."""
    values = rank_values(rules)
    is_costly = values > np.average(values, weights=rules.rank_counts(players))
    tells = []
    for turn in range(SLOTS):
        up = turn_layout(turn, len(values)).up
        is_face_up = (up[..., None] == np.arange(len(values))).any(axis=1)
        tells.append(is_costly & ~is_face_up)
    return tells


def _reach_by_tell(rules: Rules, players: int, tells: list[Array]) -> list[Array]:
    """Return how often `lookahead` reaches each position, as [turn][up, has shown a tell, down]."""
    solved = lookahead(rules, players)
    remembered = remembered_cards(rules)
    without_tell = forward_pass(solved.policy, solved.values, solved.piles, remembered, tells).reach
    return [
        np.stack([without, np.maximum(total - without, 0)], axis=1)
        for without, total in zip(without_tell, reach_of(None, rules, players))
    ]


def _evaluate_policy(solved: Lookahead, level: Array, peek: int) -> list[_TurnDistributions]:
    """Return the distributions of each turn, working backwards from the final hands."""
    turns: list[_TurnDistributions] = []
    following = np.eye(LEVELS)[level]
    for turn in reversed(range(SLOTS)):
        turns.insert(0, _evaluate_turn(solved, turn, peek, following))
        following = turns[0].before.reshape(-1, LEVELS)
    return turns


def _evaluate_turn(solved: Lookahead, turn: int, peek: int, following: Array) -> _TurnDistributions:
    """Return one turn's distributions, from `following[position in the next turn, level]`.

    This relies on `lookahead` being a pure policy that never flips.
    """
    ranks = solved.piles.shape[-1]
    layout = turn_layout(turn, ranks)
    next_down_count = numbering(ranks).down_counts[turn + 1]
    ups = np.arange(len(layout.up))[:, None]
    downs = np.flatnonzero(layout.remembered <= peek)
    probability_of = partial(move_probability_lookup(solved.policy, turn, ranks), ups, downs)
    draw_probabilities = solved.values[turn].draw_probabilities[:, downs]
    shape = draw_probabilities.shape[:2]

    after_drawing = np.zeros((*shape, LEVELS))
    position_if_taken = np.zeros(draw_probabilities.shape, np.intp)  # by the rank on the pile
    for place in range(SLOTS - turn):
        next_down = layout.next_down[downs, place, None]
        next_position = layout.next_up[:, None] * next_down_count + next_down
        old_card = face_down_probabilities(layout.down[downs, place, None], draw_probabilities)
        rejects = expectation(draw_probabilities, probability_of(DRAWN, REJECT + place))
        kept = draw_probabilities * probability_of(DRAWN, KEEP + place)
        goes_face_up = kept + rejects[..., None] * old_card
        after_drawing += (goes_face_up[:, :, None] @ following[next_position])[:, :, 0]
        position_if_taken += np.where(probability_of(TOP, TAKE + place) > 0, next_position, 0)

    # Each offer leads either to a row of `following` or to one of `after_drawing`. With the two
    # stacked, a single lookup fills the large result.
    outcomes = np.vstack([following, after_drawing.reshape(-1, LEVELS)])
    row_if_drawing = np.arange(len(following), len(outcomes)).reshape(*shape, 1)
    draws = probability_of(TOP, DRAW) > 0
    given_pile = outcomes[np.where(draws, row_if_drawing, position_if_taken)]

    # A rank that the player holds is offered less often.
    pile = solved.piles[turn] / solved.abundance * draw_probabilities + UNREACHED_WEIGHT
    pile /= pile.sum(axis=-1, keepdims=True)
    before = np.zeros((len(layout.up), len(layout.down), LEVELS))
    before[:, downs] = (pile[:, :, None] @ given_pile)[:, :, 0]
    return _TurnDistributions(downs, given_pile, before)


def _by_new_rank(own: list[Array], ranks: int) -> list[Array]:
    """Return `own_by_new_rank`, from `own[turn][up, down, level]`."""
    tables = []
    for turn in range(COUNTING_FROM):
        following = own[turn + 1][turn_layout(turn, ranks).next_up]  # [up, rank, next down, level]
        tables.append(aligned(_merge_level_and_rank(following.transpose(0, 2, 3, 1))))
    return tables + [np.zeros((0, 0, 0), np.float32)] * (SLOTS - COUNTING_FROM)


def _public_distributions(
    turns: list[_TurnDistributions], reach: list[Array], level: Array, rules: Rules
) -> tuple[Array, Array]:
    """Return `public` and `public_by_pile`.

    They are averages over the face-down cards, weighted by how often `lookahead` holds them.
    """
    peek = rules.peek
    ranks = len(rules.ranks)
    first_up = numbering(ranks).first_up
    public = np.zeros((first_up[SLOTS], 2, peek + 1, LEVELS))
    by_pile = np.zeros((*public.shape, ranks))
    for turn, (downs, given_pile, before) in enumerate(turns):
        # [up, has shown a tell, cards remembered, index in `downs`]
        fits_count = turn_layout(turn, ranks).remembered[downs] == np.arange(peek + 1)[:, None]
        weights = (reach[turn][:, :, None, downs] + UNREACHED_WEIGHT) * fits_count
        weights /= np.maximum(weights.sum(axis=-1, keepdims=True), UNREACHED_WEIGHT)

        up_rows = slice(first_up[turn], first_up[turn + 1])
        public[up_rows] = weights @ before[:, None, downs]
        averaged = weights @ given_pile.reshape(len(given_pile), 1, len(downs), -1)
        by_pile[up_rows] = averaged.reshape(*weights.shape[:3], ranks, LEVELS).swapaxes(3, 4)
    final_hands = np.tile(np.eye(LEVELS)[level][:, None, None], (1, 2, peek + 1, 1))
    with_final_hands = np.vstack([public, final_hands]).reshape(-1, LEVELS)
    by_public_row = by_pile.reshape(-1, LEVELS, ranks)
    return _as_float32(with_final_hands), _merge_level_and_rank(_as_float32(by_public_row))


def _as_float32(probabilities: Array) -> Array:
    """Round to whole steps, for the reason that `rounded` gives.

    The small offset moves exact halves of a step away from the boundary of rounding.
    """
    steps = np.rint(probabilities * _PROBABILITY_STEPS + 1e-3)
    return np.asarray(steps / _PROBABILITY_STEPS, np.float32)


def _merge_level_and_rank(table: Array) -> Array:
    """Turn [..., level, rank] into [..., level * PADDED_RANKS + rank]."""
    padded = np.zeros((*table.shape[:-1], PADDED_RANKS), np.float32)
    padded[..., : table.shape[-1]] = table
    return padded.reshape(*table.shape[:-2], -1)
