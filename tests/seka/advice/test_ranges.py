"""Histories that the opponents' solutions do not have."""

import random

import pytest
from advice_tools import SMALL, by_move

from cardodds import seka
from cardodds.seka.advice import ranges, spots
from cardodds.seka.rules.state import position_of


@pytest.fixture
def quick_solutions(hasty_expert, monkeypatch):
    monkeypatch.setattr(spots, "_RESOLVE_VISITS", 10_000)
    monkeypatch.setattr(ranges, "_RESOLVE_VISITS", 2_500)
    monkeypatch.setattr("cardodds.seka.solver.subgames.DEFAULT_ITERATIONS", 200)


@pytest.mark.slow
@pytest.mark.usefixtures("quick_solutions")
@pytest.mark.parametrize(
    ("players", "settings"),
    [(2, {}), (3, {"showdown": "called"}), (4, {"showdown": "pairwise"}), (8, {})],
)
def test_the_default_opponents_answer_any_history(players, settings):
    rules, generator = seka.Rules(**SMALL, **settings), random.Random(players)
    for number in range(1, 6):
        stack = generator.choice([None, None, "60,200"])
        states = [seka.State.deal(1, number, players=players, stacks=stack, rules=rules)]
        while not (state := states[-1]).is_over:
            move = generator.choice(
                [each for each in state.legal if each != "fold" or generator.random() < 0.3]
            )
            states.append(
                state.after(
                    (move, generator.choice(span)) if (span := state.amounts(move)) else move
                )
            )
        state = generator.choice(states[len(states) // 2 : -1])
        cards, history = (
            state.view().cards if state.view().holding else "unseen",
            position_of(state).history_text,
        )
        report = seka.advise(
            cards, history=history, players=players, stack=stack, rules=rules, samples=2000, seed=1
        )
        assert {row["move"] for row in report.rows} == set(state.legal)
        assert "seldom" not in str(report.notes)
        rows, view = by_move(report), state.view()
        if "fold" in rows:
            assert rows["fold"]["value"] == 0
            # Folding at the next turn loses just the move's price, and better cards are worth more.
            assert all(
                row["value"] >= -(row["target"] or view.bet) - 4 * row["value_se"]
                for row in report.rows
            )
            strongest, weakest = (
                seka.advise(
                    each,
                    history=history,
                    players=players,
                    stack=stack,
                    rules=rules,
                    samples=2000,
                    seed=1,
                )
                for each in ("AhAcAd", "9h8c7d")
            )
            assert (
                strongest.rows[0]["value"]
                >= max(report.rows[0]["value"], weakest.rows[0]["value"])
                - 4 * report.rows[0]["value_se"]
            )
            assert strongest.rows[0]["value"] > weakest.rows[0]["value"] + view.pot / 4


@pytest.mark.slow
def test_an_odd_raise_is_read_as_strong_and_re_solved():
    def advice(cards, history):
        return seka.advise(cards, history=history, against="equilibrium", rules=seka.Rules(**SMALL))

    weak, strong = advice("9h8c7d", "bet=11 raise=33"), advice("AhAcAd", "bet=11 raise=33")
    assert weak.meta["re_solved"]
    # In an equilibrium a bluff is about as good as a fold, so either may come first.
    assert weak.rows[0]["value"] < 1 and by_move(weak)["call"]["value"] < -5
    assert strong.rows[0]["value"] > 64
    small, large = (
        by_move(advice("Ah9h7d", f"bet={amount}"))["call"]["value"] for amount in (11, 19)
    )
    assert large < small
    assert not advice("AhKh7d", "blind").meta["re_solved"]
