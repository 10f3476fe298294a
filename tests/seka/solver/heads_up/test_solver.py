"""The solver, best responses and advice, checked from outside."""

import json
import re
from collections import defaultdict
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog

from cardodds import InputError, seka
from cardodds.runs.threads import Threads
from cardodds.seka.rules.isomorphism import hand_classes
from cardodds.seka.rules.scoring import ranking_of
from cardodds.seka.solver.heads_up.cfr import LEAF, HeadsUpGame
from cardodds.seka.solver.heads_up.convergence import solve_game
from cardodds.seka.solver.heads_up.tree import (
    check_tree_size,
    deal_counts,
    heads_up_start,
    whole_tree,
)
from cardodds.seka.solver.limits import StoppingRule
from cardodds.seka.solver.storage import strategy_files
from cardodds.seka.strategy.bet_sizes import abstract_moves
from helpers import SEKA_EXAMPLE, near, read_log, twin_rules
from twins import seka as twin

TINY = seka.Rules(max_bet=20, rounds=1)
SMALL = seka.Rules(max_bet=40, rounds=2)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("solved") / "small.json"
    return path, seka.solve(rules=SMALL, sizes="min,max", save=path).rows[0]


def test_kuhn_poker():
    # check, bet; check-check, check-bet, bet-fold, bet-call; check-bet-fold, check-bet-call
    actor = np.array([0, 1, 1, LEAF, 0, LEAF, LEAF, LEAF, LEAF])
    children = np.array([(1, 3), (3, 5), (5, 7), (0, 0), (7, 9), *[(0, 0)] * 4])
    payoff = np.zeros((9, 2, 3))
    payoff[3], payoff[6], payoff[8] = [-1, 0, 1], [-2, 0, 2], [-2, 0, 2]
    payoff[5], payoff[7] = [[1], [-1]], [[-1], [1]]
    game = HeadsUpGame.of(actor, children, np.zeros(9, bool), payoff, 1 - np.eye(3), np.arange(3))
    *_, solution = solve_game(game, StoppingRule(1e-5), Threads(1), lambda share: None)
    assert solution.assessment.values[0] == pytest.approx(-1 / 18, abs=2e-5)


@pytest.mark.parametrize(
    ("rules", "value"),
    [(seka.Rules.load(TINY, blinds=False), -1.612), (TINY, -0.1758), (SMALL, -1.854)],
)
def test_the_known_values(rules, value):
    (row,) = seka.solve(rules=rules, sizes="min", exploitability=1e-4).rows
    assert row["value"] == pytest.approx(value, abs=6e-4) and row["exploitability"] <= 1e-4


@pytest.mark.slow
def test_the_default_solve_uses_every_size():
    report = seka.solve(fresh=True)
    assert len(report.meta["sizes"]) == 11 and "12, 13, 18" in str(report.notes)
    assert -2.4 < report.rows[0]["value"] < -2 and report.rows[0]["exploitability"] <= 0.2


@pytest.mark.slow
def test_the_default_rules_with_two_sizes():
    report = seka.solve(sizes="min,max")
    assert -2.139 < report.rows[0]["value"] < -2.119 and report.rows[0]["exploitability"] <= 0.01
    assert report.details["Cheat sheet"][0] == {"when": "Offered a blind", "play": "bet blind"}
    assert "Seat 1, after blind blind" in report.details


def sequence_form_value(game):
    """Seat 1's value by linear programming, with a variable for each move and class."""
    classes, level = (
        game.classes,
        np.searchsorted(game.levels, np.arange(game.classes), side="right"),
    )
    outcome, deals = np.sign(level[:, None] - level) + 1, game.deals[:, :classes]
    counts, rows, payoffs = [1, 1], [[{0: 1}], [{0: 1}]], []

    def walk(node, last):
        if (seat := game.actor[node]) == LEAF:
            one, other = np.meshgrid(*last, indexing="ij")
            payoffs.append(
                ((deals * game.payoff[node, 0][outcome]).ravel(), one.ravel(), other.ravel())
            )
            return
        width, moves = 1 if game.cardless[node] else classes, []
        for child in range(*game.children[node]):
            moves.append(counts[seat] + np.arange(classes) % width)
            counts[seat] += width
            walk(child, [moves[-1] if each == seat else last[each] for each in (0, 1)])
        rows[seat] += [{last[seat][i]: -1} | {move[i]: 1 for move in moves} for i in range(width)]

    walk(0, [np.zeros(classes, int)] * 2)
    data, i, j = map(np.concatenate, zip(*payoffs))
    payoff = sparse.csr_array((data * 1e4, (i, j)), shape=counts)
    mine, theirs = (sparse.lil_array((len(rows[seat]), counts[seat])) for seat in (0, 1))
    for matrix, constraints in zip((mine, theirs), rows):
        for number, row in enumerate(constraints):
            matrix[number, list(row)] = list(row.values())
    result = linprog(
        -np.eye(1, counts[0] + len(rows[1]), counts[0])[0],
        A_ub=sparse.hstack([-payoff.T, theirs.T]),
        b_ub=np.zeros(counts[1]),
        A_eq=sparse.hstack([mine, sparse.csr_array((len(rows[0]), len(rows[1])))]),
        b_eq=np.eye(1, len(rows[0]))[0],
        bounds=[(0, None)] * counts[0] + [(None, None)] * len(rows[1]),
    )
    return -result.fun / 1e4


@pytest.mark.parametrize(
    "rules", [TINY, seka.Rules(ante=5, max_bet=15, rounds=1, call="difference", joker=None)]
)
def test_a_linear_program_agrees(rules):
    (row,) = seka.solve(rules=rules, sizes="min", exploitability=1e-4).rows
    assert row["value"] == pytest.approx(
        sequence_form_value(whole_tree(heads_up_start(rules), ("min",)).game), abs=2e-4
    )


@pytest.mark.parametrize(
    "rules",
    [
        SMALL,
        seka.Rules(ante=5, max_bet=35, rounds=2, call="difference", rake_percent=29, rake_cap=20),
        seka.Rules.load(SMALL, showdown="called", first_blind=1, blind_growth=2),
        seka.Rules.load(SMALL, showdown="pairwise"),
    ],
)
def test_the_tree_is_the_twins_game(rules):
    tree, theirs = whole_tree(heads_up_start(rules), ("min", "max")), twin_rules(rules)
    assert len(tree.nodes) == check_tree_size(heads_up_start(rules), ("min", "max"))
    strong, equal, weak = ["Ah", "Kh", "7d"], ["As", "Ks", "8d"], ["9c", "8s", "7h"]
    for index, node in enumerate(tree.nodes):
        betting, moves = twin.Betting(theirs, 2), []
        for name, _, amount in (word.partition("=") for word in node.state.history_text.split()):
            moves.append(
                {
                    "seat": betting.seat,
                    "move": name,
                    "paid": betting.play(name, int(amount) if amount else None),
                }
            )
        if node.children:
            looked = abstract_moves(node.state.after_looking, ("min", "max"))
            legal = {
                name if span is None else f"{name}={end}"
                for name, span in betting.legal().items()
                for end in span or [0]
            }
            assert set(map(str, looked)) == legal - {"blind"}
        for case, dealt in enumerate(
            [] if node.children else [[weak, strong], [strong, equal], [strong, weak]]
        ):
            net = [tree.game.payoff[index, 0, case], tree.game.payoff[index, 1, 2 - case]]
            twin.replay({"dealt": dealt, "moves": moves, "net": net}, theirs)


def test_self_play_reproduces_the_solved_value(saved):
    path, solved = saved
    assert near(
        seka.simulate(path, rules=SMALL, hands="8M", seed=1).rows[0], "mean_net", solved["value"]
    )
    assert (
        seka.compare([path, "equilibrium"], rules=SMALL, deals=10_000, seed=1).rows[0]["edge"] == 0
    )
    first, second = (row["loss"] for row in seka.exploit(path, sizes="min,max", rules=SMALL).rows)
    assert (first + second) / 2 == pytest.approx(solved["exploitability"], abs=1e-9)


@pytest.mark.parametrize("sizes", ["min,max", "max", "25"])
def test_bets_outside_the_tree_get_legal_replies(tmp_path, sizes):
    rules = seka.Rules(max_bet=60, rounds=2, ties="replay")
    seka.solve(rules=rules, sizes=sizes, exploitability=1, save=tmp_path / "s.json")
    seka.simulate(
        [tmp_path / "s.json", "random"],
        rules=rules,
        hands=1500,
        rotate=True,
        seed=1,
        log=tmp_path / "log.jsonl",
    )
    assert (
        len([twin.replay(record, twin_rules(rules)) for record in read_log(tmp_path / "log.jsonl")])
        == 1500
    )


def test_a_solved_file_is_refused_where_it_does_not_fit(saved, tmp_path):
    path, text = saved[0], saved[0].read_text()
    with pytest.raises(InputError, match="solved for the rules 'classic max_bet=40 rounds=2'"):
        seka.simulate(path)
    for strategy in (path, "equilibrium"):
        with pytest.raises(InputError, match="heads-up only"):
            seka.simulate(strategy, players=3, rules=SMALL)
    for damaged, message in [
        (text[:999], "damaged"),
        (text.replace('"nodes":', '"knots":'), "checksum"),
        (json.dumps(json.loads(text) | {"format": strategy_files.FORMAT + 1}), "upgrade"),
    ]:
        (tmp_path / "bad.json").write_text(damaged)
        with pytest.raises(InputError, match=message):
            seka.simulate(tmp_path / "bad.json", rules=SMALL)


@pytest.mark.parametrize(
    "options",
    [
        {"rules": seka.Rules(max_bet=None), "sizes": "min,max"},
        {"rules": "svara", "exploitability": 0.1},
        {"sizes": list(range(10, 101, 2))},
    ],
)
def test_a_tree_too_large_is_refused_with_its_size(options):
    with pytest.raises(InputError, match=r"[\d,]+ nodes.*--"):
        seka.solve.prepare(**options)


def test_with_a_rake_each_seat_has_its_own_gain():
    (row,) = seka.solve(rules=seka.Rules.load(SMALL, rake_percent=5), sizes="min,max").rows
    assert row["value"] + row["value_seat2"] < -1
    assert (row["gain_seat1"] + row["gain_seat2"]) / 2 == row["exploitability"] <= 0.01


def test_first_moves_by_hand_add_up():
    totals = defaultdict(float)
    for row in seka.solve(rules=TINY, by="hand").rows:
        totals[row["seat"], row["history"], row["kind"], row["points"]] += row["probability"]
    assert {(1, "", "unseen", None), (2, "bet=10", "trips", 33)} <= set(totals)
    assert list(totals.values()) == pytest.approx([1] * len(totals))


def test_the_best_response_to_a_caller_by_hand():
    """With a cap of one bet, seat 1 folds for -10, or stays to a showdown for 30 of its chips."""
    rules = seka.Rules(max_bet=10, rounds=1, blinds=False)
    chart = seka.equity(all=True, fractions=True).rows
    expected = sum(row["hands"] * max(-10, 60 * row["equity"] - 30) for row in chart) / 5456
    assert seka.exploit("caller", rules=rules).rows[1]["loss"] == pytest.approx(float(expected))


def test_no_strategy_wins_more_than_the_best_response():
    for strategy in (
        "random:blind=0.2",
        "aggressive",
        SEKA_EXAMPLE,
        lambda view: ("bet", 33) if "bet" in view.legal else "stay",
    ):
        report = seka.exploit(strategy, sizes="min,max", rules=SMALL)
        assert (
            -seka.simulate(
                [strategy, "odds"], rotate=False, rules=SMALL, hands="100k", seed=1
            ).rows[0]["mean_net"]
            < report.rows[0]["loss"]
        )


def test_a_costly_decision_is_worth_what_changing_it_saves():
    """The response folds its losing hands.

    So seat 2's caller should fold the hands that lose over 10 chips to the rest.
    """
    rules = seka.Rules(max_bet=10, rounds=1, blinds=False)
    (decisions,) = seka.exploit("caller", rules=rules).details.values()
    (first_call,) = (row for row in decisions if (row["seat"], row["after"]) == (2, "bet=10"))
    ranking, classes = ranking_of(rules), hand_classes(ranking_of(rules))
    deals, level = deal_counts(ranking), ranking.level[classes.example]
    showdown = 30 * np.sign(level[:, None] - level) * deals
    bets = showdown.sum(axis=1) > -10 * deals.sum(axis=1)
    saved = (
        np.maximum(-10 * deals[:, bets].sum(axis=1) - showdown[:, bets].sum(axis=1), 0).sum()
        / deals.sum()
    )
    assert (first_call["plays"], first_call["better"], first_call["cost"]) == (
        "call",
        "fold",
        pytest.approx(saved),
    )


@pytest.mark.parametrize("showdown", ["called", "pairwise"])
def test_the_other_showdowns_are_solved_played_and_advised_on(showdown):
    rules = seka.Rules.load(TINY, showdown=showdown, first_blind=1, rounds=2, lowest="9")
    (solved,) = seka.solve(rules=rules, sizes="min,max").rows
    assert near(
        seka.simulate("equilibrium", rules=rules, hands="2M", seed=1).rows[0],
        "mean_net",
        solved["value"],
    )
    assert (
        sum(row["loss"] for row in seka.exploit("equilibrium", sizes="min,max", rules=rules).rows)
        / 2
        <= 0.01
    )
    moves = {
        row["move"]
        for row in seka.advise("AhKh9d", history="bet raise", against="random", rules=rules).rows
    }
    assert moves == {"fold", "call"} | ({"show"} if showdown == "pairwise" else set())


def test_odds_is_the_hardest_simple_player_to_exploit():
    losses = {
        name: sum(row["loss"] for row in seka.exploit(name).rows)
        for name in ("odds", "threshold", "aggressive")
    }
    assert min(losses, key=losses.get) == "odds"


def test_advice_on_a_last_call_is_the_showdown_equity():
    """`threshold` bets and then opens with 19 to 26 points, and the call ends the hand."""
    report = seka.advise(
        "AhKh7d", history="bet=10 call open=10", against="threshold", sizes="min,max"
    )
    equity = seka.equity(["AhKh7d", "19-26"]).rows[0]["equity"]
    values = {(row["move"], row["target"]): row["value"] for row in report.rows}
    assert set(values) == {("fold", None), ("call", None), ("raise", 20), ("raise", 100)}
    assert (values["fold", None], values["call", None]) == (0, pytest.approx(equity * 60 - 10))
    (holds,) = report.details.values()
    assert (
        sum(row["probability"] for row in holds) == pytest.approx(1)
        and holds[-1]["holding"] == "19"
    )


def test_advice_before_looking_is_the_best_response(saved):
    best = seka.advise("unseen", against=saved[0], rules=SMALL).rows[0]
    assert best["value"] - 10 == pytest.approx(
        seka.exploit(saved[0], sizes="min,max", rules=SMALL).rows[1]["loss"]
    )


@pytest.mark.parametrize(
    ("history", "message"),
    [
        ("call", r"move 1 .*'call'.* blind, fold, bet=10\.\.100"),
        ("Bet 20, raise to 30", r"move 2 .*raise=40\.\.100"),
        ("bet=10 blind", "move 2"),
        ("bet=10 fold call", "after the hand has ended"),
        ("bet=10 fold", "ends the hand"),
    ],
)
def test_bad_histories(history, message):
    with pytest.raises(InputError, match=message):
        seka.advise("AhKh7d", history=history, against="threshold")


def test_the_export_is_the_same_game(tmp_path):
    rules = seka.Rules(max_bet=10, rounds=1, blinds=False)
    (row,) = seka.solve(rules=rules, efg=tmp_path / "game.efg").rows
    lines = (tmp_path / "game.efg").read_text().splitlines()
    deals = re.findall(r'"(\w+)-(\w+)" (\d+/\d+)', lines[3])
    assert sum(Fraction(chance) for *_, chance in deals) == 1
    assert len(lines) == 4 + len(deals) * row["nodes"]
    for number in range(0, len(deals), 97):
        one, other = (twin.strength(re.findall("..", hand), {}) for hand in deals[number][:2])
        net = 30 * ((one > other) - (one < other))
        assert lines[3 + (number + 1) * row["nodes"]].endswith(f"{{ {net} {-net} }}")
    for player in "12":
        sets = {int(line.split()[3]) for line in lines if line.startswith(f'p "" {player} ')}
        assert sets == set(range(1, 2 * len(hand_classes(ranking_of(rules)).size) + 1))


def test_an_amount_in_a_history_may_have_a_comma_in_it():
    rules = seka.Rules(ante=500, max_bet=2000, rounds=1)
    report = seka.advise(
        "AhKh7d", history=["bet=1,000,", "raise 2,000"], against="random", rules=rules
    )
    assert report.meta["options"]["history"] == "bet=1000 raise=2000"
