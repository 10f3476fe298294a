"""The solutions that come with the package: their files, their strength and what they serve."""

import hashlib
import json
import math
import shutil
import weakref

import numpy as np
import pytest
from keyboard_player import at_random, played

from cardodds import seka
from cardodds.seka.commands.bot import bot
from cardodds.seka.commands.play import play
from cardodds.seka.rules.scoring import ranking_of
from cardodds.seka.solver import expert
from cardodds.seka.solver.library import shipped
from cardodds.seka.solver.library.shipped import FIGURES, FOLDER, MAX_PLAYERS, Entry, preset_serving
from cardodds.seka.solver.multiway.card_removal import buckets_of
from cardodds.seka.solver.registry import REGISTRY
from cardodds.seka.solver.rounding import MAX_MIXED
from helpers import near, read_log, twin_rules
from twins import seka as twin

# If the files change, raise expert.REVISION and record both. Checkpoints know expert by it alone.
RECORDED = (5, "cb427de3d1ee39b5")

ENTRIES = [
    Entry(preset, players) for preset in seka.Rules.presets for players in range(2, MAX_PLAYERS + 1)
]
ELEVEN_SIZES = "min,12,13,18,25,26,36,50,51,71,max"
each_entry = pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)


def test_the_folder_holds_each_table_and_nothing_else_in_30_megabytes():
    assert len(ENTRIES) == 25
    assert set(FOLDER.iterdir()) == {FOLDER / FIGURES, *(entry.path() for entry in ENTRIES)}
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) <= 30_000_000


def test_the_revision_changes_with_the_files():
    digest = hashlib.sha256()
    for entry in ENTRIES:
        digest.update(entry.path().read_bytes())
    assert (expert.REVISION, digest.hexdigest()[:16]) == RECORDED


@each_entry
def test_each_has_the_solvers_buckets(entry):
    ranking = ranking_of(seka.Rules.load(entry.preset))
    assert np.array_equal(entry.read().bucket, buckets_of(ranking).of_hand)


@pytest.mark.parametrize("preset", seka.Rules.presets)
def test_the_policy_is_no_wider_than_its_mixed_strategies(preset):
    """Padding would multiply the memory, and the time of every start."""
    policy = expert.expert(seka.Rules.load(preset), 2, lambda share: None)
    assert policy.policy.moves.shape[1] <= MAX_MIXED


@pytest.mark.slow
@each_entry
def test_each_plays_legal_hands_and_wins_what_its_figures_say(entry, nothing_built, tmp_path):
    rules = seka.Rules.load(entry.preset)
    table = {"players": entry.players, "rules": rules, "seed": 1, "threads": 1}
    for stack in (None, "60,150"):
        log = tmp_path / f"{stack}.jsonl"
        seka.simulate("expert", hands=60, stack=stack, log=log, **table)
        for record in read_log(log):
            twin.replay(record, twin_rules(rules))

    rows = seka.simulate("expert", hands=20_000, **table).rows
    for row, figures in zip(rows, entry.figures(), strict=True):
        assert near(row, "mean_net", figures.value, slack=4 * figures.value_se)


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["classic", "russian"])
def test_heads_up_a_best_response_gains_little_and_what_the_figures_say(preset):
    rows = seka.exploit("expert", sizes=ELEVEN_SIZES, rules=preset, threads=1).rows
    gain = np.mean([row["loss"] for row in rows])
    assert gain <= 0.2
    stored = np.mean([seat.gain for seat in Entry(preset, 2).figures()])
    assert gain == pytest.approx(stored, abs=0.005)


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["classic", "russian"])
def test_at_a_table_of_three_a_best_response_gains_little(preset):
    table = {"players": 3, "rules": preset, "samples": 100_000, "threads": 1}
    rows = seka.exploit("expert", sizes=ELEVEN_SIZES, **table).rows
    error = math.hypot(*(row["loss_se"] for row in rows)) / len(rows)
    assert np.mean([row["loss"] for row in rows]) <= 0.5 + 2 * error


@pytest.mark.parametrize(
    ("preset", "settings"),
    [
        *((preset, {}) for preset in seka.Rules.presets),
        ("classic", {"rake_percent": 10}),
        ("classic", {"rake_percent": 2.5, "rake_cap": 3}),
        ("classic", {"ante": 15, "max_bet": 150}),
        ("classic", {"ante": 25, "max_bet": 250}),
        ("russian", {"ante": 5, "max_bet": 50}),
        ("classic", {"buy_in": 0.25}),  # with split ties, nobody pays it
        ("russian", {"ante": 23, "max_bet": 230, "rake_percent": 5}),
        ("svara", {"ante": 100_000, "max_bet": 1_000_000}),
    ],
)
def test_rules_that_a_preset_serves(preset, settings):
    rules = seka.Rules.load(preset, **settings)
    assert preset_serving(rules) == preset
    assert expert.solving_notice(rules, MAX_PLAYERS) is None


@pytest.mark.parametrize(
    ("preset", "settings"),
    [
        ("classic", {"rake_percent": 10.5}),
        ("classic", {"ante": 5}),
        ("classic", {"ante": 5, "max_bet": 50}),  # its blinds are 3 and 5, not 2.5 and 4
        ("russian", {"ante": 8, "max_bet": 80}),
        ("classic", {"max_bet": 101}),
        ("classic", {"ante": 100_000, "max_bet": None}),
        ("classic", {"rounds": 2}),
        ("classic", {"blinds": False}),
        ("classic", {"call": "difference"}),
        ("classic", {"ties": "replay"}),
        ("classic", {"joker": None}),
        ("svara", {"buy_in": 0.25}),
        ("russian", {"showdown": "called"}),
    ],
)
def test_rules_that_no_preset_serves(preset, settings, cached_solutions):
    rules = seka.Rules.load(preset, **settings)
    assert preset_serving(rules) is None
    assert "has to be solved" in expert.solving_notice(rules, 2)


def ask_the_bot(table):
    request = {"dealt": ["Ah Kh 7d", "xx xx xx", "xx xx xx"], "moves": []}
    assert "odds" in json.loads(bot("expert", **table).reply(json.dumps(request)))


QUICK = {"samples": 250, "seed": 1}
QUESTIONS = {
    "advise": lambda table: seka.advise("AhKh7d", **QUICK, **table),
    "review": lambda table: seka.review("AhKh7d", seat=1, history="fold fold", **QUICK, **table),
    "play": lambda table: played(play, at_random(1), hands=1, coach="off", seed=1, **table),
    "bot": ask_the_bot,
    "simulate": lambda table: seka.simulate("expert", hands=99, stack=80, seed=1, **table),
}


@pytest.mark.parametrize("command", QUESTIONS)
def test_a_shipped_table_needs_no_solve(command, cached_solutions, monkeypatch, caplog):
    monkeypatch.setattr(expert, "SubgameSolver", lambda *_, **__: pytest.fail("it was solved"))
    rules = seka.Rules.load("russian", ante=5, max_bet=50, rake_percent=5)
    QUESTIONS[command]({"players": 3, "rules": rules})
    assert not list(cached_solutions.iterdir())
    assert not caplog.records


@pytest.fixture
def library(nothing_built, monkeypatch, tmp_path_factory):
    """Return a folder that stands in for the package's, with the heads-up classic table."""
    folder = tmp_path_factory.mktemp("library")
    for name in (FIGURES, "classic-2.npz"):
        shutil.copy(FOLDER / name, folder)
    monkeypatch.setattr(shipped, "FOLDER", folder)
    return folder


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


DAMAGE = {
    "missing": lambda path: path.unlink(),
    "empty": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-50]),
    "a wrong bit": flip_a_bit,
    "another preset": lambda path: shutil.copy(Entry("russian", 2).path(FOLDER), path),
    "another table": lambda path: shutil.copy(Entry("classic", 3).path(FOLDER), path),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("command", ["advise 21", "simulate -s expert", "solve", "bot expert"])
def test_a_damaged_solution_is_named(cli, library, damage, command):
    path = library / "classic-2.npz"
    DAMAGE[damage](path)
    assert f"{path} is missing or damaged; reinstall" in cli(f"seka {command}").error


SEAT = {"method": "exact", "value": 1.0, "gain": 0.1}


@pytest.mark.parametrize(
    "content",
    [
        None,
        '{"classic-2": [{"method"',
        "[]",
        json.dumps({"russian-2": [SEAT, SEAT]}),
        json.dumps({"classic-2": [SEAT]}),
        json.dumps({"classic-2": [SEAT, {"method": "exact"}]}),
        json.dumps({"classic-2": [SEAT, SEAT | {"gain": "low"}]}),
        json.dumps({"classic-2": [SEAT, SEAT | {"value": math.nan}]}),
    ],
)
def test_damaged_figures_are_named(cli, library, content):
    path = library / FIGURES
    path.unlink()
    if content:
        path.write_text(content)
    assert f"{path} is missing or damaged; reinstall" in cli("seka solve").error


def test_a_sweep_of_the_rake_reads_the_library_once_and_keeps_few_policies(monkeypatch):
    shipped._read_once.cache_clear()
    policies = []
    worths = []
    for rake in (1, 2, 4, 8, 1):
        rules = seka.Rules.load("bulgarian", rake_percent=rake)
        policy = REGISTRY.resolve("expert", rules, 2).build(lambda _: None)
        assert REGISTRY.resolve("expert", rules, 2).build(lambda _: None) is policy
        policies.append(weakref.ref(policy))
        worths.append(policy.tree.roots["worth"].sum())
    assert shipped._read_once.cache_info().misses == 1
    assert [policy() is not None for policy in policies] == [False, False, False, True, True]
    assert worths[0] == worths[-1] == pytest.approx(worths[3] * 99 / 92)
