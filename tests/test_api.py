"""The functions of the public API, as Python, editors and type checkers see them."""

import inspect
import pydoc
from dataclasses import fields
from importlib import import_module
from typing import get_args, get_type_hints

import pytest

import cardodds
from cardodds import InputError, Report, golf, seka

GAMES = [golf, seka]
WITH_RULES = [
    pytest.param(game, getattr(game, name), id=f"{game.Rules.game}.{name}")
    for game in GAMES
    for name in game.__all__
    if name.islower() and name not in ("policy", "strategies")
]


def rule_names(game):
    return [rule.name for rule in fields(game.Rules)]


@pytest.mark.parametrize("game", GAMES)
def test_the_declared_keywords_are_the_settings_and_take_their_types(game):
    declared = get_type_hints(import_module(f"{game.__name__}.rules.keywords").RuleKeywords)
    assert sorted(declared) == sorted(rule_names(game))
    for rule in fields(game.Rules):
        accepted = set(get_args(declared[rule.name])) | {declared[rule.name]}
        assert rule.type in accepted or set(get_args(rule.type) or [None]) <= accepted, rule.name


@pytest.mark.parametrize(("game", "function"), WITH_RULES)
def test_type_checkers_and_help_see_the_same_keywords(game, function):
    *named, rest = inspect.signature(inspect.unwrap(function)).parameters.values()
    assert rest.kind is rest.VAR_KEYWORD
    [typed_dict] = get_args(rest.annotation)
    in_source = [parameter.name for parameter in named] + list(typed_dict.__annotations__)
    shown = inspect.signature(function)
    assert sorted(in_source) == sorted(shown.parameters)
    assert set(rule_names(game)) <= set(shown.parameters)
    if function.__name__ != "outcomes":
        assert shown.return_annotation is get_type_hints(function)["return"] is Report


def test_help_shows_a_function_with_its_rules():
    text = pydoc.render_doc(seka.simulate, renderer=pydoc.plaintext)
    assert "function simulate" in text
    assert "rake_percent: decimal.Decimal | float | str = <from rules>" in text
    assert "-> cardodds.report.Report" in text
    assert "Work" not in text
    assert inspect.signature(cardodds.batch).return_annotation is Report


def test_a_keyword_changes_the_rules_that_were_given():
    report = seka.odds(rules="svara", lowest=6, max_bet=None)
    assert report.rows == seka.odds(rules=seka.Rules.load("svara", lowest=6, max_bet=None)).rows
    assert report.rows != seka.odds(rules="svara").rows
    assert golf.score("K 2 3 4", values={"K": -1}).rows[0]["score"] == 8


def test_the_defaults_of_the_signature_change_nothing():
    arguments = inspect.signature(seka.odds).bind(rules="svara")
    arguments.apply_defaults()
    assert seka.odds(**arguments.kwargs).meta["rules"] == "svara"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: seka.simulate(rake_persent=5), "Did you mean rake_percent"),
        (lambda: golf.odds(ante=5), "unknown option 'ante'"),
        (lambda: golf.odds(seed=5), "unknown option 'seed'"),
        (lambda: golf.odds(plot="odds.png"), "use the report's plot"),
        (lambda: seka.simulate(output="rows.csv"), "use the report's to_pandas"),
        (lambda: golf.odds().plot(size=(800, 600)), "each side of size, in inches"),
        (lambda: golf.odds().plot(size=9), "a width and a height"),
        (lambda: seka.score(["Ah Kh 7d", "Ah Qs 9s"]), "score takes one hand"),
        (lambda: golf.score(iter(["Q J Q J", "A 4 4 4"])), "score takes one hand"),
        (lambda: seka.score("AhKh7d", rake_percent=101), "rake_percent must be"),
    ],
)
def test_a_bad_keyword_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
