"""A user's function, once tabulated, plays as the function would."""

from runpy import run_path

from cardodds import golf
from helpers import GOLF_EXAMPLE, read_log, twin_rules
from twins import golf as twin


def test_the_kernel_plays_a_function_move_for_move(tmp_path):
    """The function is asked again about what the twin says that each player knew."""
    strategy, rules = run_path(GOLF_EXAMPLE)["strategy"], golf.Rules(peek=3)
    golf.simulate(strategy, players=3, hands=300, rules=rules, log=tmp_path / "log.jsonl", seed=5)
    order = "A23456789TJQK".index
    for record in read_log(tmp_path / "log.jsonl"):
        for turn in twin.replay(record, twin_rules(rules)).turns:
            own = (
                tuple(sorted(turn.up, key=order)),
                tuple(sorted(turn.known.values(), key=order)),
                len(turn.unknown),
            )
            answer = strategy(golf.View(*own, turn.top, False, rules.values, 3, rules))
            if answer == "draw":
                answer = strategy(golf.View(*own, turn.move["drawn"], True, rules.values, 3, rules))
            assert answer == (turn.move["move"], turn.known.get(turn.move["slot"], "unknown"))
