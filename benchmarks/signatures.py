"""A digest of each kernel's results from a fixed seed. Tuning must leave them as they are; a test pins them.

python benchmarks/signatures.py
"""

import hashlib

from cardodds import Report, golf, seka

_SVARA = seka.Rules.load("svara", rake_percent=2.5, call="difference")


def _digest(report: Report) -> str:
    # The pinned signature of a comparison covers its edge, and not its shares of wins.
    is_comparison = "edge" in report.columns
    left_out = ("version", "win_share", "win_share_se") if is_comparison else ("version",)
    figures = [[cell for name, cell in row.items() if name not in left_out] for row in report.rows]
    return hashlib.sha256(repr(figures).encode()).hexdigest()[:16]


def signatures() -> dict[str, str]:
    crowded = golf.Rules(forget=0.25, peek=3)
    reports = {
        "golf hands": golf.simulate(
            ["lookahead", "threshold", "chart", "flip"], rotate=False, hands=50_000, seed=1
        ),
        "golf reshuffle": golf.simulate(
            ["random", "lookahead"], rotate=False, players=7, hands=20_000, rules=crowded, seed=1
        ),
        "golf eight decks": golf.simulate(
            players=3, hands=20_000, rules=golf.Rules(decks=8), seed=1
        ),
        "golf matches": golf.simulate(players=3, matches=5_000, seed=1),
        "golf expert": golf.compare(["expert", "lookahead"], deals=10_000, seed=1),
        "seka hands": seka.simulate(
            ["threshold", "odds", "caller"], rotate=False, hands=50_000, seed=1
        ),
        "seka chance moves": seka.simulate(
            ["aggressive", "random"], rotate=False, players=6, hands=50_000, seed=1
        ),
        "seka house rules": seka.simulate(
            ["random", "odds", "caller"], rotate=False, hands=50_000, rules=_SVARA, seed=1
        ),
        "sampled equity": seka.equity("AhKhxx", players=6, method="sample", samples=50_000, seed=1),
        "sampled ranges": seka.equity(
            ["21+,15-20:0.5", "22", "trips"], method="sample", samples=20_000, seed=1
        ),
    }
    return {name: _digest(report) for name, report in reports.items()}


if __name__ == "__main__":
    for name, signature in signatures().items():
        print(f"{name:20}{signature}")
