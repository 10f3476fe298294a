"""The Seka kernel against the twin and against known values."""

from collections import Counter, defaultdict
from statistics import mean, stdev

import pytest
from generated import house_rules, stacks
from hypothesis import given
from hypothesis import strategies as st

from cardodds import seka
from helpers import csv_rows, near, read_log, twin_rules
from twins import seka as twin


def check_against_the_twin(folder, strategies, rules, hands, **options):
    arguments = {"rules": rules, "hands": hands, "rotate": False, "seed": 7, **options}
    summary = seka.simulate(strategies, log=folder / "log.jsonl", **arguments).rows
    records = read_log(folder / "log.jsonl")
    played = [twin.replay(record, twin_rules(rules)) for record in records]
    assert len(played) == hands and all(
        sum(record["net"]) + record.get("rake", 0) == 0 for record in records
    )
    for seat, row in enumerate(summary, 1):
        nets = [hand.net[seat - 1] for hand in played]
        expected = {
            "mean_net": mean(nets),
            "net_sd": stdev(nets),
            "win_share": mean((seat in hand.winners) / len(hand.winners) for hand in played),
            "fold_rate": mean(seat in hand.folded for hand in played),
            "showdown_rate": mean(seat in {*hand.shown, *hand.compared} for hand in played),
        }
        assert {name: row[name] for name in expected} == pytest.approx(expected)
    figures = {
        row["figure"]: row["value"]
        for row in seka.simulate(strategies, by="table", **arguments).rows
    }
    expected = {
        name: mean(getattr(hand, name) for hand in played)
        for name in ("pot", "moves", "rake", "tie", "capped")
    }
    assert figures == pytest.approx(
        expected | {"showdown": mean(bool(hand.shown) for hand in played)}
    )
    return records, played


@pytest.mark.slow
@given(
    house_rules(),
    st.lists(
        st.sampled_from(["random", "caller", "aggressive", "odds", "threshold"]),
        min_size=2,
        max_size=10,
    ),
    st.data(),
)
def test_any_house_rules_and_stacks(tmp_path, rules, strategies, data):
    check_against_the_twin(
        tmp_path, strategies, rules, 60, stack=data.draw(stacks(rules, len(strategies)))
    )


def test_a_lost_show_is_a_showdown_and_not_a_fold():
    rows = seka.simulate("caller", rules="russian", players=6, hands=500, seed=1).rows
    assert {(row["fold_rate"], row["showdown_rate"]) for row in rows} == {(0, 1)}


def test_the_largest_stakes_overflow_nothing(tmp_path):
    rules = seka.Rules(
        lowest="2",
        ante=500_000,
        max_bet=None,
        rounds=10,
        ties="replay",
        buy_in=1,
        rake_percent=0.000001,
    )
    _, played = check_against_the_twin(
        tmp_path, "caller", seka.Rules.load(rules, ante=10**6), 200, players=17
    )
    assert max(hand.pot for hand in played) > 2 * 10**8
    _, played = check_against_the_twin(
        tmp_path, "caller", seka.Rules.load(rules, rounds=9), 200, players=17
    )
    assert max(hand.pot for hand in played) > 1.5 * 10**9


def test_a_tie_is_split_after_ten_replays(tmp_path):
    alike = dict.fromkeys("789TJQKA", 99)
    rules = seka.Rules(
        ties="replay", buy_in=0, pair_points=alike, trips_points=alike, trips="never"
    )
    records, _ = check_against_the_twin(tmp_path, "caller", rules, 40, players=11)
    assert max(len(record.get("replays", [])) for record in records) == 10


def test_odd_chips_go_to_the_earliest_tied_seats(tmp_path):
    _, played = check_against_the_twin(
        tmp_path, "caller", seka.Rules(ante=1, rounds=1), 400, players=3
    )
    split = [
        [hand.net[seat - 1] for seat in hand.winners] for hand in played if len(hand.winners) == 2
    ]
    assert split and all(shares == [2, 1] for shares in split)


def test_threshold_plays_by_its_rule_move_for_move(tmp_path):
    records, _ = check_against_the_twin(tmp_path, "threshold", seka.Rules(), 1000, players=4)
    for record in records:
        betting = twin.Betting({}, 4)
        for move in record["moves"]:
            kind, points = twin.holding(record["dealt"][betting.seat - 1], {})
            points, legal = points + 40 * (kind == "trips"), betting.legal()
            wishes = (
                ["fold"] if points < 19 else ["raise"] * (points >= 27) + ["open", "bet", "call"]
            )
            name = next(wish for wish in wishes if wish in legal)
            assert (name, betting.play(name, legal[name] and legal[name][0])) == (
                move["move"],
                move["paid"],
            )


@pytest.mark.parametrize(("players", "expected"), [(2, -4.95), (6, -7.63)])
def test_threshold_earns_what_the_yardstick_does(players, expected):
    assert near(
        seka.simulate("threshold", players=players, hands="4M", seed=1).rows[0],
        "mean_net",
        expected,
        slack=0.02,
    )


def test_random_makes_every_move_for_any_amount(tmp_path):
    records, _ = check_against_the_twin(tmp_path, "random", seka.Rules(), 5000, players=3)
    moves = [move for record in records for move in record["moves"]]
    assert {move["move"] for move in moves} == {"blind", "fold", "bet", "call", "raise", "open"}
    assert {move["paid"] for move in moves if move["move"] == "bet"} == set(range(10, 101))
    assert {move["paid"] for move in moves if move["move"] == "blind"} == {5, 8, 12}


def test_aggressive_bluffs_and_bets_blind_at_its_rates(tmp_path):
    records, _ = check_against_the_twin(
        tmp_path, "aggressive:bluff=0.35,blind=0.2", seka.Rules(), 8000
    )
    first = Counter(
        record["moves"][0]["move"]
        for record in records
        if twin.holding(record["dealt"][0], {})[1] < 17
    )
    assert first["blind"] / first.total() == pytest.approx(0.2, abs=0.025)
    assert first["bet"] / (first["bet"] + first["fold"]) == pytest.approx(0.35, abs=0.03)


@pytest.mark.parametrize("opponent", ["caller", "random"])
@pytest.mark.parametrize("players", [2, 4, 8])
@pytest.mark.parametrize("rotate", [False, True])
def test_odds_makes_a_profit(opponent, players, rotate):
    row = seka.simulate(
        ["odds", opponent], players=players, hands="100k", rotate=rotate, seed=1
    ).rows[0]
    assert row["mean_net"] > 5 * row["mean_net_se"]


@pytest.mark.parametrize(("buy_in", "choice"), [(0.1, "join"), (0.9, "decline")])
def test_a_replay_is_joined_only_at_a_fair_price(tmp_path, buy_in, choice):
    records, _ = check_against_the_twin(
        tmp_path, "odds", seka.Rules(ties="replay", buy_in=buy_in), 2000, players=4
    )
    moves = {
        move["move"]
        for record in records
        for replay in record.get("replays", [])
        for move in replay["moves"]
    }
    assert moves & {"join", "decline"} == {choice}


def test_earnings_by_holding_match_the_csv_log(tmp_path):
    rows = seka.simulate(
        "aggressive",
        players=3,
        hands=3000,
        by="hand",
        rotate=True,
        rules="svara",
        seed=2,
        log=tmp_path / "log.csv",
    ).rows
    nets = defaultdict(list)
    for line in csv_rows((tmp_path / "log.csv").read_text()):
        assert (line["kind"], int(line["points"])) == twin.holding(
            line["dealt"].split(), twin.PRESETS["svara"]
        )
        nets[int(line["player"]), line["kind"], int(line["points"])].append(int(line["net"]))
    reported = {
        (row["player"], row["kind"], row["points"]): (row["hands"], row["mean_net"]) for row in rows
    }
    assert reported == {key: (len(each), sum(each) / len(each)) for key, each in nets.items()}


@pytest.mark.parametrize("strategy", ["caller", "threshold", "aggressive", "odds"])
def test_joining_can_be_set(tmp_path, strategy):
    for join, choice in ((0, "decline"), (1, "join")):
        records, _ = check_against_the_twin(
            tmp_path, f"{strategy}:join={join}", seka.Rules.load("svara"), 300, players=6
        )
        moves = {
            move["move"]
            for record in records
            for replay in record.get("replays", [])
            for move in replay["moves"]
        }
        assert moves & {"join", "decline"} == {choice}


@pytest.mark.parametrize(
    "rules",
    ["bulgarian", "russian", seka.Rules(lowest="T"), seka.Rules(lowest="9", joker=None)],
    ids=str,
)
def test_the_presets_and_small_decks(tmp_path, rules):
    rules = seka.Rules.load(rules)
    records, _ = check_against_the_twin(
        tmp_path, ["threshold", "random", "odds"], rules, 500, players=6
    )
    assert seka.Rules.described(records[0]["rules"]) == rules
    asks = {move["move"] for record in records for move in record["moves"] if move["seat"] == 1} & {
        "open",
        "show",
    }
    assert asks == {"open": {"open"}, "called": set(), "pairwise": {"show"}}[rules.showdown]
