"""Saved strategies: where they may play, damaged ones, and those of earlier releases."""

import base64
import io
import json
import shutil
import zlib
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

from cardodds import InputError, seka, stored
from cardodds.seka.rules.moves import BLIND
from cardodds.seka.solver.registry import REGISTRY
from cardodds.seka.solver.storage import archive, strategy_files
from release import RELEASED
from small_solves import RULES, solve

RUSSIAN = "--rules russian --max-bet 20 --rounds 1"  # the rules of the files in format 3
RUSSIAN_RULES = seka.Rules.load("russian", max_bet=20, rounds=1)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("solved") / "three.json"
    return path, solve(players=3, iterations=150, by="game", save=path)


@pytest.mark.slow
def test_a_saved_file_wins_in_the_simulator_what_was_worked_out(saved):
    path, report = saved
    table = {"players": 3, "rules": RULES, "rotate": False}
    rows = seka.simulate(str(path), hands=300_000, seed=1, threads=1, **table).rows
    for row, worked_out in zip(rows, report.details["Seats"], strict=True):
        assert row["mean_net"] == pytest.approx(worked_out["value"], abs=4 * row["mean_net_se"])
    assert report.rows[0]["exploitability"] < 0.3


@pytest.mark.slow
def test_a_saved_file_plays_with_replays_stacks_and_fewer_players_but_no_more(saved):
    path = str(saved[0])
    replays = seka.Rules.load(RULES, ties="replay", buy_in=0.1)
    for options in (
        {"players": 2, "hands": 9999},
        {"players": 3, "stack": 45, "hands": 9999},
        {"players": 3, "stack": 90, "sessions": 100},
    ):
        rows = seka.simulate([path, "random"], rules=replays, seed=1, threads=1, **options).rows
        assert rows[0]["mean_net"] > 0
    with pytest.raises(InputError, match="up to 3"):
        seka.simulate(path, players=4, rules=RULES)
    with pytest.raises(InputError, match="solved for the rules"):
        seka.simulate(path, players=3)


@pytest.mark.parametrize(
    "command",
    [
        "simulate -s odds -s {} --stack 500",
        "simulate -s {}",
        "simulate -s {} --method exact --ties split --stack 500",
        "simulate -s {} --sessions 9 --stack 500",
        "compare {} odds --stack 500",
        "deal -s {} --stack 44,45",
        "exploit {} --stack 500",
        "solve --against {} --stack 500",
        "play --against {} --stack 500",
    ],
)
def test_a_file_that_was_solved_for_other_stacks_is_refused(cli, command):
    path = shutil.copy(RELEASED / "solved-3-heads-up.json", ".")
    assert "solved for the stacks 45,45" in cli(f"seka {command.format(path)} {RUSSIAN}").error


def test_a_new_file_keeps_its_stacks_and_ignores_chips_that_nobody_can_match(cli):
    assert cli(f"seka solve {RUSSIAN} --stack 20 --save short.json").code == 0
    assert cli(f"seka deal -s short.json {RUSSIAN} --stack 20,500").code == 0
    error = cli(f"seka deal -s short.json {RUSSIAN} --stack 500").error
    assert "short.json was solved for the stacks 20,20, and these are 500,500" in error


def test_a_new_file_is_known_by_its_tree_too(tmp_path):
    rules = RUSSIAN_RULES
    policy = strategy_files.load(str(RELEASED / "solved-3-heads-up.json"), rules, 2)
    identities = set()
    for name in ("one", "other"):
        strategy_files.save(tmp_path / f"{name}.json", policy, rules, {})
        identities.add(REGISTRY.resolve(str(tmp_path / f"{name}.json"), rules, 2).identity[-12:])
        strategy_files._read_once.cache_clear()
        policy.tree.edges["limit"][0] += 16
    assert len(identities) == 2


def test_the_heads_up_file_of_release_1_2_has_the_value_that_it_was_solved_to():
    path = str(RELEASED / "solved-3-heads-up.json")
    table = {"rules": RUSSIAN_RULES, "stack": 45}
    first = seka.simulate(path, hands=300_000, rotate=False, seed=1, threads=1, **table).rows[0]
    assert first["mean_net"] == pytest.approx(-2.6529, abs=4 * first["mean_net_se"])
    # It was solved to an exploitability of 0.006, so a best response wins about the same.
    losses = [row["loss"] for row in seka.exploit(path, sizes="min,max", **table).rows]
    assert losses == pytest.approx([2.6529, -2.6529], abs=0.02)


def test_a_released_checkpoint_knows_its_saved_file_and_goes_on(tmp_path, monkeypatch):
    def mean_nets(**options):
        table = {"players": 3, "rules": RUSSIAN_RULES, "stack": "45,200", "rotate": False}
        report = seka.simulate(["solved-3.json", "odds"], threads=1, **table, **options)
        return [row["mean_net"] for row in report.rows]

    monkeypatch.chdir(shutil.copytree(RELEASED, tmp_path / "files"))
    path = Path("seka-solved-checkpoint-1.json")
    assert mean_nets(hands=500, checkpoint=path)[0] == -2.754
    assert path.read_bytes() == (RELEASED / path).read_bytes()
    assert mean_nets(hands=900, checkpoint=path) == mean_nets(hands=900, seed=1)


@pytest.mark.slow
def test_the_file_of_release_1_0_loses_what_it_lost():
    rules = seka.Rules(lowest="T", max_bet=10, rounds=1, blinds=False)
    path = str(RELEASED / "solved-2.json")
    losses = [row["loss"] for row in seka.exploit(path, players=3, rules=rules).rows]
    assert losses == pytest.approx([-1.3208828, 0.1023583, 1.3053756], abs=1e-6)


def test_the_file_of_release_1_1_wins_about_what_it_won_with_short_stacks():
    """Release 1.2 left its tree as soon as anybody was all in, and won 10.62 with this seed."""
    rules = seka.Rules(lowest="T", max_bet=40, rounds=1)
    table = {"players": 3, "rules": rules, "stack": 60, "rotate": True}
    strategies = [str(RELEASED / "solved-2-blinds.json"), "random"]
    rows = seka.simulate(strategies, hands=600_000, seed=1, threads=1, **table).rows
    assert rows[0]["mean_net"] == pytest.approx(10.62, abs=0.05)


def content_of(path):
    content = json.loads(path.read_text())
    del content["checksum"]
    return content


def assert_each_is_refused(content, edits, folder):
    for number, edit in enumerate([{}, *edits]):
        path = folder / f"{number}.json"
        stored.save(path, "solved strategy", content["format"], content | edit)
        with pytest.raises(InputError, match="damaged") if edit else nullcontext():
            REGISTRY.resolve(str(path), seka.Rules.load(**content["rules"]), 3)


def test_a_released_file_that_was_edited_is_refused(tmp_path):
    def rewritten(name, dtype, change):
        array = np.frombuffer(zlib.decompress(base64.b64decode(content[name])), dtype)
        data = change(array.copy()).astype(dtype).tobytes()
        return {name: base64.b64encode(zlib.compress(data)).decode()}

    content = content_of(RELEASED / "solved-2-blinds.json")
    edits = []
    for name in ("players", "nodes", "roots", "group", "first", "parts", "fallback"):
        edits += [{name: junk} for junk in (None, -1, 10**12, "AAAA", [[]], {})]
    changes = (lambda a: a + 100, lambda a: -a, lambda a: a[:-1], lambda a: np.tile(a, 2))
    for name, dtype in [("first", "<i4"), ("arity", "<i4"), ("parts", "u1"), ("group", "u1")]:
        edits += [rewritten(name, dtype, change) for change in changes]
    for change in (lambda a: -a, lambda a: a * 0 + BLIND):
        edits.append(rewritten("move", "<i4", change))
    for name in ("moves", "odds"):
        for junk in ([], [[1]], [1], [[-1.0]] * 9):
            edits.append({"fallback": content["fallback"] | {name: junk}})
    assert_each_is_refused(content, edits, tmp_path)


@pytest.mark.slow
def test_a_file_that_was_edited_is_refused(saved, tmp_path):
    def packed(name, array):
        file = io.BytesIO()
        archive.write(file, None, arrays | {name: array})
        return {"arrays": base64.b64encode(file.getvalue()).decode()}

    def shifted(name, field, by):
        array = arrays[name].copy()
        (array[field] if field else array)[...] += by
        return packed(name, array)

    content = content_of(saved[0])
    arrays = dict(np.load(io.BytesIO(base64.b64decode(content["arrays"]))))
    del arrays[archive.ABOUT]
    edits = []
    for name in ("arrays", "rules", "stack"):
        edits += [{name: junk} for junk in (None, -1, "AAAA", [[]])]
    for name, array in arrays.items():
        edits += [packed(name, array[None]), packed(name, np.zeros(3, np.int8))]
        if name != "roots":
            edits.append(packed(name, array[:-1]))
    fields = [(name, "") for name in ("entries", "odds", "group", "blind", "join")]
    fields += [("nodes", field) for field in arrays["nodes"].dtype.names]
    fields += [("edges", "next"), ("roots", "node")]
    edits += [shifted(name, field, 10**6) for name, field in fields]
    edits += [shifted("moves", "", by) for by in (-100, 2**30)]
    assert_each_is_refused(content, edits, tmp_path)
