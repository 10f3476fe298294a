"""A short run of each kernel whose results may change between releases, and so are not pinned.

As a script, it prints the results, so that a test can compare those of two processors.
"""

from unittest.mock import patch

from cardodds import golf, seka

RUSSIAN = seka.Rules.load("russian", max_bet=40, rounds=2)
FULL_DECK = seka.Rules.load("russian", lowest="2", rounds=1, max_bet=10**6)


@patch("cardodds.seka.solver.best_response.exploitability.DEFAULT_SAMPLES", 2000)
@patch("cardodds.seka.solver.exploitative.DEFAULT_SAMPLES", 2000)
@patch("cardodds.seka.sheet.observing.OBSERVED_HANDS", 2000)
@patch("cardodds.seka.sheet.tuning.TUNING_HANDS", 200)
@patch("cardodds.seka.sheet.tables.MEASURED_HANDS", 2000)
def results():
    """Return the rows of every run, as text."""
    table = {"players": 4, "stack": "35,200,90", "rules": RUSSIAN, "seed": 1, "threads": 2}
    small_game = seka.Rules(lowest="T", max_bet=25, rounds=1)
    reports = [
        golf.simulate(["winner", "expert", "random"], players=7, matches=20, seed=1),
        seka.simulate(["random", "caller"], hands=3000, **table),
        seka.simulate(["aggressive", "caller"], hands=300, players=17, rules=FULL_DECK, seed=1),
        seka.simulate(["random", "odds"], sessions=100, length=30, **table),
        seka.solve(against=["random", "caller"], iterations=3, **table),
        seka.exploit("random", players=3, rules=small_game),
        seka.advise("AhKh7d", history="bet call", against="random", samples=500, **table),
        seka.advise(replay=True, pot=40, against="caller", samples=500, **table),
    ]
    return "\n".join(repr(report.rows) for report in reports)


if __name__ == "__main__":
    print(results())
