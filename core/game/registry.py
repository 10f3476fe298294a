"""A game's strategies, and the table at which they meet.

A `Registry` turns what the user named into a `Strategy`, which has been checked. Building that
gives a *policy*, the data that kernels play from. The two steps are separate because building
may mean minutes of solving, and every input should be checked before that.
"""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Any, Generic, Protocol, Self, TypeVar
from weakref import WeakValueDictionary

from ..errors import InputError, brief_repr, error_context, unknown_name_error
from ..inputs.settings import Settings
from ..inputs.specs import Builtin, ParsedSpec, StrategySpec, parse_spec, strategy_label
from ..layout import Layout, prose_column
from ..report import Progress, Report, Row
from ..runs.work import DirectRows, Work, new_report
from .callbacks import CallbackPolicy, StrategyFunction
from .scripts import load_function

if TYPE_CHECKING:
    from ..runs.run import Run

R = TypeVar("R", bound=Settings)  # a game's Rules
P = TypeVar("P")  # a game's policy; one that comes from a user has a `digest`
Built = TypeVar("Built", covariant=True)

_CATALOGUE_LAYOUT = Layout(
    "strategy",
    "parameter",
    "default",
    prose_column("description"),
    footer="Set parameters as in -s NAME:key=value,key=value.",
)

_latest_slow_policies: deque[Any] = deque(maxlen=2)  # see `_builder`


class Builder(Protocol[Built]):
    """Returns a strategy's policy. Only the first call may be slow."""

    def __call__(self, progress: Progress, threads: int | None = None, /) -> Built:
        """Return the policy. A solve reports its `progress`, and may use so many `threads`."""


@dataclass(frozen=True)
class Strategy(Generic[P]):
    """A strategy that has been checked. Building it may take time, but refuses no input."""

    label: str  # as the user named it
    build: Builder[P]
    identity: str  # changes whenever its moves could
    files: tuple[str, ...] = ()  # those that it was read from, which no output may replace
    edition: str = ""  # the part of the identity that a release may change
    reads_table: bool = False  # whether it needs more than a policy table holds, and so a CPU
    # For a user's function only: returns the strategy for another number of players.
    resized: "Callable[[int], Strategy[P]] | None" = None
    # Given the number of threads, says how long building it will take, if that is long.
    notice: Callable[[int | None], str | None] | None = None

    @property
    def is_function(self) -> bool:
        """Whether it is a user's function."""
        return self.resized is not None

    def build_policy(self, run: "Run") -> P:
        """Return the policy, built with the run's threads and progress bar."""
        return self.build(run.progress, run.threads.count)

    def for_table_size(self, players: int) -> "Strategy[P]":
        """Return the strategy to use once its table has shrunk to `players`.

        A user's function is asked again, with the new size. Any other strategy stays as it is.
        """
        return self.resized(players) if self.resized else self


@dataclass(frozen=True)
class TableSetup(Generic[R, P]):
    """Rules and checked strategies. A line-up gives each seat an index into `strategies`."""

    rules: R
    players: int
    strategies: tuple[Strategy[P], ...]

    @property
    def labels(self) -> list[str]:
        """Each strategy as the user named it."""
        return [strategy.label for strategy in self.strategies]

    @property
    def files(self) -> list[str]:
        """The files that the strategies were read from."""
        return [file for strategy in self.strategies for file in strategy.files]

    @property
    def identity(self) -> dict[str, Any]:
        """What a checkpoint stores to recognise this table.

        Editions are listed separately, so that a changed built-in is not taken for another run.
        """
        identities = [
            strategy.label if strategy.edition else strategy.identity
            for strategy in self.strategies
        ]
        editions = {
            strategy.label: strategy.edition for strategy in self.strategies if strategy.edition
        }
        return {"players": self.players, "strategies": identities, "editions": editions}

    def notices(self, threads: int | None) -> list[str]:
        """Return a sentence on each long solve that building the strategies would start."""
        notices = [strategy.notice(threads) for strategy in self.strategies if strategy.notice]
        return list(dict.fromkeys(filter(None, notices)))

    def build_policies(self, run: "Run") -> tuple[P, ...]:
        """Return each strategy's policy, solving any that need it."""
        return tuple(strategy.build_policy(run) for strategy in self.strategies)

    def work(
        self,
        report: Report,
        produce: Callable[["Run"], Iterable[Row]],
        options: dict[str, Any],
        /,
        **shape: object,
    ) -> Work:
        """Return a command's work at this table. `shape` is whatever else decides its hands."""
        self.check_device(options)
        return Work(report, produce, options, self.identity | shape, self.files, self.notices)

    def check_device(self, options: Mapping[str, object]) -> None:
        """Refuse a GPU if a strategy cannot run on one. `options` has `device` only for a GPU."""
        for strategy in self.strategies:
            if strategy.reads_table and "device" in options:
                raise InputError(
                    f"{strategy.label} reads the table, so it needs the processor; "
                    "leave out --device"
                )


@dataclass(frozen=True)
class BuiltTable(Generic[R, P]):
    """A table with its policies and a seed: all that decides its hands. It can go to a worker."""

    rules: R
    players: int
    labels: list[str]
    policies: tuple[P, ...]
    seed: int

    @classmethod
    def of(cls, table: TableSetup[R, P], run: "Run") -> Self:
        """Build a table's policies, and take the run's seed."""
        return cls(table.rules, table.players, table.labels, table.build_policies(run), run.seed)


@dataclass(frozen=True, eq=False)
class Registry(Generic[R, P]):
    """A game's built-in strategies, and how it reads a user's own.

    `tabulate` makes a policy of a user's function, and `load` of a solved strategy's file, if the
    game has such files. Both are also given the rules and the number of players.
    """

    default: str
    builtins: Mapping[str, Builtin]
    tabulate: Callable[[StrategyFunction, R, int], P]
    load: Callable[[str, R, int], P] | None = None

    def table(self, specs: Sequence[StrategySpec], rules: R, players: int) -> TableSetup[R, P]:
        """Return a table of these strategies. A spec that fills several seats is resolved once."""
        distinct = {id(spec): spec for spec in specs}
        resolved = {key: self.resolve(spec, rules, players) for key, spec in distinct.items()}
        return TableSetup(rules, players, tuple(resolved[id(spec)] for spec in specs))

    def resolve(self, spec: StrategySpec, rules: R, players: int) -> Strategy[P]:
        """Check a built-in's name, a function, a .py file or a solved file, and return it."""
        label = strategy_label(spec)
        if callable(spec):
            tabulate_for = cache(partial(self.tabulate, spec, rules))
            return _function_strategy(label, tabulate_for, (), players)

        # A spec from a batch plan has a `folder`, to which its path is relative.
        parsed = parse_spec(label, getattr(spec, "folder", ""))
        if parsed.file_type is None:
            return self._builtin_strategy(label, parsed, rules, players)
        files = (parsed.name,)
        if parsed.file_type == "py":
            tabulate = partial(_tabulate_once, self.tabulate, load_function(parsed), rules)
            return _function_strategy(label, tabulate, files, players)

        if self.load is None:
            raise InputError(
                f"{parsed.name}: {rules.game} has no solved strategy files; "
                "name a built-in or a .py file"
            )
        if parsed.options:
            raise InputError(f"{parsed.name}: a solved strategy takes no parameters")
        return _prebuilt_strategy(label, self.load(parsed.name, rules, players), files)

    def _builtin_strategy(
        self, label: str, spec: ParsedSpec, rules: R, players: int
    ) -> Strategy[P]:
        builtin = self._find_builtin(spec.name)
        rules = rules.for_strategies()
        with error_context(spec.name):
            parameters = _read_parameters(builtin, spec.options)
            if builtin.check:
                builtin.check(rules, players, **parameters)
        is_slow = bool(builtin.check)  # only a slow one needs checking before it is built
        build = _builder(builtin.build, is_slow, rules, players, **parameters)
        edition = builtin.edition(rules, players, **parameters) if builtin.edition else ""
        identity = f"{label} {edition}".strip()
        notice = partial(builtin.notice, rules, players) if builtin.notice else None
        return Strategy(
            label, build, identity, edition=edition, reads_table=builtin.reads_table, notice=notice
        )

    def _find_builtin(self, name: str) -> Builtin:
        if name.lower() in self.builtins:
            return self.builtins[name.lower()]
        listed_names = name.lower().replace(" ", "").split(",")
        if set(listed_names) <= set(self.builtins):
            raise InputError(
                f"{brief_repr(name)} is several strategies; name each on its own, as in -s A -s B"
            )
        raise unknown_name_error("strategy", name, [*self.builtins, "FILE.py"])

    def catalogue(self, rules: R) -> Work:
        """Return the work of `strategies`: a row for each built-in, then one for each parameter."""
        rows = []
        for name, builtin in self.builtins.items():
            rows.append({"strategy": name, "description": builtin.about})
            for key, parameter in builtin.parameters.items():
                row = {
                    "strategy": name,
                    "parameter": key,
                    "default": str(parameter.default),
                    "description": parameter.about,
                }
                rows.append(row)
        return Work(new_report("strategies", _CATALOGUE_LAYOUT, rules), DirectRows(lambda: rows))


def _read_parameters(builtin: Builtin, given: Mapping[str, object]) -> dict[str, Any]:
    """Return every parameter of a built-in, validated, with defaults for those not given."""
    for key in given:
        if key not in builtin.parameters:
            raise unknown_name_error("parameter", key, builtin.parameters)
    return {
        key: parameter.validator.read(key, given.get(key, parameter.default))
        for key, parameter in builtin.parameters.items()
    }


def _function_strategy(
    label: str, tabulate_for: Callable[[int], P], files: tuple[str, ...], players: int
) -> Strategy[P]:
    """Return a user's function as a strategy. It is tabulated at once, since that checks it."""
    strategy = _prebuilt_strategy(label, tabulate_for(players), files)
    return replace(strategy, resized=partial(_function_strategy, label, tabulate_for, files))


def _prebuilt_strategy(label: str, policy: Any, files: tuple[str, ...]) -> Strategy[Any]:
    identity = f"{label} {policy.digest[:12]}"
    reads_table = isinstance(policy, CallbackPolicy)
    return Strategy(label, lambda *_: policy, identity, files, reads_table=reads_table)


@lru_cache(maxsize=32)
def _tabulate_once(tabulate: Callable[..., Any], /, *arguments: object) -> Any:
    """Return `tabulate(*arguments)`, remembered so that the cells of a batch can share it."""
    return tabulate(*arguments)


@lru_cache(maxsize=96)
def _builder(
    build: Callable[..., Any], is_slow: bool, /, *arguments: object, **parameters: object
) -> Builder[Any]:
    """Return a function that builds a policy and keeps it, and is shared by equal arguments.

    A slow `build` is also given `progress` and `threads`. Its policy can take hundreds of
    megabytes, so it is kept only while it is in use or among the latest, as a sweep builds many.
    """
    if not is_slow:
        build_once = cache(partial(build, *arguments, **parameters))
        return lambda progress, threads=None: build_once()
    kept: WeakValueDictionary[str, Any] = WeakValueDictionary()

    def build_unless_kept(progress: Progress, threads: int | None = None) -> Any:
        policy = kept.get("policy")
        if policy is None:
            policy = build(*arguments, **parameters, progress=progress, threads=threads)
            kept["policy"] = policy
        if policy not in _latest_slow_policies:
            _latest_slow_policies.append(policy)
        return policy

    return build_unless_kept
