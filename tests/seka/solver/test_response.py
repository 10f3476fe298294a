"""`exploit` at a full table, and the card removal under it."""

import numpy as np
import pytest

from cardodds import InputError, seka
from cardodds.seka.rules.position import Position
from cardodds.seka.rules.scoring import ranking_of
from cardodds.seka.solver.sampled.removal import groups_of, pairs
from cardodds.seka.solver.sampled.vectors import WIDTH
from cardodds.seka.solver.sizes import offered
from twins.seka_response import values
from twins.seka_strategies import Plain

SMALL = {"lowest": "T", "joker": None, "max_bet": 25, "rounds": 1}
pytestmark = pytest.mark.slow


def losses(strategy, players, rules=None, **options):
    rows = seka.exploit(strategy, players=players, rules=rules, threads=1, **options).rows
    return np.array([row["loss"] for row in rows]), np.array([row["loss_se"] for row in rows]), rows[0]["method"]


def bets_its_own_amount(view):
    if view.points < 21:
        return {"fold": 0.7, "stay": 0.3}
    return ("bet", 12) if "bet" in view.legal else "raise" if "raise" in view.legal else "stay"


def reads_the_table(view):
    if "blind" in view.legal:
        return {"blind": 0.5, "look": 0.5} if view.seat == 1 else "look"
    if view.points < 21 + 9 * any(move["move"] == "raise" for move in view.history):
        return "fold"
    return ("raise", 23) if "raise" in view.legal and view.pot < 45 else "stay"


@pytest.mark.parametrize(
    ("strategy", "settings"),
    [
        ("aggressive:stay=21,raise=30", {}),
        ("random", {"rake_percent": 10, "rake_cap": 7, "ante": 11, "call": "difference", "blinds": False}),
        (bets_its_own_amount, {"showdown": "called", "joker": "Tc"}),
        (reads_the_table, {}),
    ],
)
def test_the_exact_response_equals_brute_force(strategy, settings, tmp_path):
    rules = seka.Rules(**SMALL | settings)
    play = Plain(strategy, rules, 3, None if strategy is reads_the_table else tmp_path)
    best = values(Position.start(rules, 3), play, lambda at: offered(at, ("min", "max")))
    found, errors, method = losses(strategy, 3, rules)
    assert found == pytest.approx(best, abs=1e-7) and method == "exact" and not errors.any()


def test_the_figures_of_a_solution_equal_brute_force(tmp_path):
    rules, path = seka.Rules(**SMALL, blinds=False), tmp_path / "three.json"
    report = seka.solve(players=3, rules=rules, iterations=300, save=path, threads=1)
    play = Plain(path, rules, 3, tmp_path)
    start = Position.start(rules, 3)
    best, own = values(start, play, lambda at: offered(at, ("min", "max"))), values(start, play)
    seats = report.details["Seats"]
    assert [row["value"] for row in seats] == pytest.approx(own, abs=1e-9)
    assert [row["gain"] for row in seats] == pytest.approx(np.subtract(best, own), abs=1e-9)
    assert report.rows[0]["exploitability"] == pytest.approx(np.mean(best), abs=1e-9)
    assert report.rows[0]["exploitability"] < 0.15


@pytest.mark.parametrize("strategy", ["odds", "aggressive"])
def test_the_sampled_response_comes_close_to_the_exact_one_from_below(strategy):
    best, (found, errors, method) = losses(strategy, 3)[0], losses(strategy, 3, samples=200_000)
    assert method == "sample" and (errors > 0).all()
    assert (found < best + 3 * errors).all() and (found > 0.97 * best - 3 * errors).all()


@pytest.mark.parametrize(("players", "known", "samples"), [(3, 10.0, None), (4, 11.0, 100_000), (6, 10.3, 30_000)])
def test_it_finds_what_is_known_against_odds(players, known, samples):
    assert losses("odds", players, samples=samples)[0].mean() > known


def test_a_table_too_large_to_be_exact_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr("cardodds.seka.solver.assessment._MOST_CLASSES", 10)
    monkeypatch.setattr("cardodds.seka.solver.assessment.USUAL_SAMPLES", 2000)
    report = seka.exploit("odds", players=3)
    assert {row["method"] for row in report.rows} == {"sample"} and "lower bound" in report.notes[-1]


def test_threads_change_nothing_and_the_seed_does():
    one, three, other = (
        seka.exploit("aggressive", players=5, samples=3000, threads=threads, seed=seed).rows
        for threads, seed in [(1, None), (3, None), (1, 1)]
    )
    assert one == three != other


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": 3, "stack": 10}, "nothing to exploit"),
        ({"players": 12}, "players"),
        ({"samples": 5000}, "three players or more"),
        ({"players": 4, "samples": 1}, "samples"),
        ({"players": 4, "rules": seka.Rules(max_bet=None)}, "--max-bet"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        seka.exploit("odds", **options)


def test_a_function_that_reads_its_cards_or_has_too_many_positions_is_refused(monkeypatch):
    with pytest.raises(InputError, match="only heads-up"):
        seka.exploit(lambda view: "stay" if "Ah" in view.cards else "fold", players=3)
    monkeypatch.setattr("cardodds.seka.solver.transcript.MOST_POSITIONS", 50)
    with pytest.raises(InputError, match="more than 50"):
        seka.exploit(reads_the_table, players=3)


@pytest.mark.parametrize("rules", [seka.Rules(lowest="T"), seka.Rules(lowest="9", joker="Ah")])
def test_pairs_of_hands_are_counted_as_by_brute_force(rules):
    ranking = ranking_of(rules)
    deck, removed = ranking.deck, int(ranking.deck.masks[ranking.deck.dealt][200])
    left = deck.dealt & (deck.masks & removed == 0)
    members = np.eye(len(ranking.holdings))[ranking.holding[left]]
    apart = deck.masks[left, None] & deck.masks[left] == 0
    assert (pairs(deck, ranking.holding, removed) == members.T @ apart @ members).all()


@pytest.mark.parametrize("rules", [seka.Rules(), seka.Rules.load("svara"), seka.Rules(lowest="5", trips="tiebreak")])
def test_a_group_holds_hands_that_tie(rules):
    ranking = ranking_of(rules)
    groups, dealt = groups_of(ranking), ranking.deck.dealt
    assert len(groups.example) == WIDTH and (np.diff(ranking.level[groups.example]) >= 0).all()
    assert (ranking.level[groups.example][groups.of_hand] == ranking.level)[dealt].all()
    assert groups.deals.together @ groups.deals.chance == pytest.approx(np.ones(WIDTH), abs=1e-5)
