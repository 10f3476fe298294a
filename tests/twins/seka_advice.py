"""Advice by brute force: every deal, played through `State`, with strategies as plain functions.

A strategy gives {move: chance} for a state, with each move as `State.after` takes it.
"""

from collections import defaultdict

from cardodds import seka


def after_history(deals, history, strategies, **table):
    """Each deal's state after some moves, with the probability that the strategies play them.

    A strategy of None plays anything.
    """
    for cards in deals:
        state, chance = seka.State.of(cards, **table), 1.0
        for move, loser in history:
            strategy = strategies[state.seat - 1]
            chance *= 1 if strategy is None else strategy(state).get(move, 0)
            state = state.after(move) if chance else state
            if not chance or (loser and state.history[-1]["loser"] != loser):
                break
        else:
            yield state, chance


def own_moves(state):
    spans = {move: state.amounts(move) for move in state.legal}
    return {(move, span[end]) if span else move for move, span in spans.items() for end in (0, -1)}


def worth(weighted, seat, strategies):
    """The seat's best total of net chips times chance, over states that it cannot tell apart."""
    first = weighted[0][0]
    if first.is_over:
        return sum(state.result[seat - 1] * chance for state, chance in weighted)
    if first.seat == seat:
        return max(worth_of(move, weighted, seat, strategies) for move in own_moves(first))
    following = [
        (state.after(move), chance * odds)
        for state, chance in weighted
        for move, odds in strategies[state.seat - 1](state).items()
        if odds
    ]
    return worth_apart(following, seat, strategies)


def worth_of(move, weighted, seat, strategies):
    return worth_apart(
        [(state.after(move), chance) for state, chance in weighted], seat, strategies
    )


def worth_apart(weighted, seat, strategies):
    """The seat tells states apart by the history and by its cards, once it has seen them."""
    seen = defaultdict(list)
    for state, chance in weighted:
        view = state.view(seat)
        seen[str(state.history), state.legal, view.cards if view.holding else None].append(
            (state, chance)
        )
    return sum(worth(each, seat, strategies) for each in seen.values())


def values(weighted, strategies):
    """Each move's chips from here on, for the seat whose turn it is."""
    first = weighted[0][0]
    paid = first.rules.ante + sum(
        move["paid"] for move in first.history if move["seat"] == first.seat
    )
    total = sum(chance for _, chance in weighted)
    return {
        move: worth_of(move, weighted, first.seat, strategies) / total + paid
        for move in own_moves(first)
    }
