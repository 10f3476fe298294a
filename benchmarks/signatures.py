"""A digest of each kernel's results from a fixed seed. A test pins them, so tuning must keep them.

python benchmarks/signatures.py
"""

import hashlib
from functools import partial

from cardodds import Report, golf, seka

_FORGETFUL = golf.Rules(forget=0.25, peek=3)
_RAKED_SVARA = seka.Rules.load("svara", rake_percent=2.5, call="difference")


def _digest(report: Report) -> str:
    left_out = {"version"}
    if "edge" in report.columns:  # the signature of a comparison covers only its edge
        left_out |= {"win_share", "win_share_se", "hands_to_lead", "hands_to_lead_se"}
    figures = [[cell for name, cell in row.items() if name not in left_out] for row in report.rows]
    return hashlib.sha256(repr(figures).encode()).hexdigest()[:16]


def signatures() -> dict[str, str]:
    """Run each case, and return the digests of their rows by name."""
    golf_hands = partial(golf.simulate, rotate=False, seed=1)
    seka_hands = partial(seka.simulate, rotate=False, hands=50_000, seed=1)
    sampled_equity = partial(seka.equity, method="sample", seed=1)
    reports = {
        "golf hands": golf_hands(["lookahead", "threshold", "chart", "flip"], hands=50_000),
        "golf reshuffle": golf_hands(
            ["random", "lookahead"], players=7, hands=20_000, rules=_FORGETFUL
        ),
        "golf eight decks": golf_hands(players=3, hands=20_000, rules=golf.Rules(decks=8)),
        "golf matches": golf.simulate(players=3, matches=5_000, seed=1),
        "golf expert": golf.compare(["expert", "lookahead"], deals=10_000, seed=1),
        "seka hands": seka_hands(["threshold", "odds", "caller"]),
        "seka chance moves": seka_hands(["aggressive", "random"], players=6),
        # Under a rake, `join=auto` differs between releases, and `join=0` does not.
        "seka house rules": seka_hands(["random", "odds:join=0", "caller"], rules=_RAKED_SVARA),
        "sampled equity": sampled_equity("AhKhxx", players=6, samples=50_000),
        "sampled ranges": sampled_equity(["21+,15-20:0.5", "22", "trips"], samples=20_000),
    }
    return {name: _digest(report) for name, report in reports.items()}


if __name__ == "__main__":
    for name, signature in signatures().items():
        print(f"{name:20}{signature}")
