"""A game's strategies, and the table at which they meet."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Any, Generic, Protocol, Self, TypeVar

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

R = TypeVar("R", bound=Settings)
P = TypeVar("P")  # a game's tabulated strategy; one that comes from a user has a `digest`
Built = TypeVar("Built", covariant=True)


class Builder(Protocol[Built]):
    def __call__(self, progress: Progress, threads: int | None = None, /) -> Built: ...


@dataclass(frozen=True)
class Strategy(Generic[P]):
    """A strategy that has been checked. Building it may take time, and cannot fail."""

    label: str
    build: Builder[P]
    identity: str  # changes whenever the play could
    files: tuple[str, ...] = ()
    edition: str = ""  # the part of the identity that a release may change
    reads_table: bool = False
    resized: "Callable[[int], Strategy[P]] | None" = (
        None  # a user's function, for any number of players
    )

    @property
    def is_function(self) -> bool:
        return self.resized is not None

    def build_policy(self, run: "Run") -> P:
        return self.build(run.progress, run.threads.count)

    def for_table_size(self, players: int) -> "Strategy[P]":
        """Once its table has shrunk, a function is told the new size. Any other strategy serves as it was built."""
        return self.resized(players) if self.resized else self


@dataclass(frozen=True)
class TableSetup(Generic[R, P]):
    """Rules and strategies. A line-up gives the strategy in each seat, as an index into `strategies`."""

    rules: R
    players: int
    strategies: tuple[Strategy[P], ...]

    @property
    def labels(self) -> list[str]:
        return [strategy.label for strategy in self.strategies]

    @property
    def files(self) -> list[str]:
        return [file for strategy in self.strategies for file in strategy.files]

    @property
    def identity(self) -> dict[str, Any]:
        return {
            "players": self.players,
            "strategies": [
                each.label if each.edition else each.identity for each in self.strategies
            ],
            "editions": {each.label: each.edition for each in self.strategies if each.edition},
        }

    def build_policies(self, run: "Run") -> tuple[P, ...]:
        return tuple(strategy.build_policy(run) for strategy in self.strategies)

    def work(
        self,
        report: Report,
        produce: Callable[["Run"], Iterable[Row]],
        options: dict[str, Any],
        /,
        **shape: object,
    ) -> Work:
        """Work at this table. `shape` is whatever else decides its hands."""
        self.check_device(options)
        return Work(report, produce, options, self.identity | shape, self.files)

    def check_device(self, options: Mapping[str, object]) -> None:
        for strategy in self.strategies:
            if strategy.reads_table and "device" in options:
                raise InputError(
                    f"{strategy.label} reads the table, so it needs the processor; leave out --device"
                )


@dataclass(frozen=True, eq=False)
class Registry(Generic[R, P]):
    default: str
    builtins: Mapping[str, Builtin]
    tabulate: Callable[
        [StrategyFunction, R, int], P
    ]  # a user's function, for some rules and a number of players
    load: Callable[[str, R, int], P] | None = None  # a solved strategy's file

    def table(self, specs: Sequence[StrategySpec], rules: R, players: int) -> TableSetup[R, P]:
        """A spec that fills several seats is tabulated once."""
        distinct = {id(spec): spec for spec in specs}
        resolved = {key: self.resolve(spec, rules, players) for key, spec in distinct.items()}
        return TableSetup(rules, players, tuple(resolved[id(spec)] for spec in specs))

    def resolve(self, spec: StrategySpec, rules: R, players: int) -> Strategy[P]:
        name = strategy_label(spec)
        if callable(spec):
            return _of_function(name, cache(partial(self.tabulate, spec, rules)), (), players)
        if (parsed := parse_spec(name, getattr(spec, "folder", ""))).file_type is None:
            return self._builtin(name, parsed, rules, players)
        if parsed.file_type == "py":
            tabulate = partial(_tabulate_once, self.tabulate, load_function(parsed), rules)
            return _of_function(name, tabulate, (parsed.name,), players)
        if self.load is None:
            raise InputError(
                f"{parsed.name}: {rules.game} has no solved strategy files; name a built-in or a .py file"
            )
        if parsed.options:
            raise InputError(f"{parsed.name}: a solved strategy takes no parameters")
        return _ready(name, self.load(parsed.name, rules, players), (parsed.name,))

    def _builtin(self, name: str, spec: ParsedSpec, rules: R, players: int) -> Strategy[P]:
        if (builtin := self.builtins.get(spec.name.lower())) is None:
            if set(spec.name.lower().replace(" ", "").split(",")) <= set(self.builtins):
                raise InputError(
                    f"{brief_repr(spec.name)} is several strategies; name each on its own, as in -s A -s B"
                )
            raise unknown_name_error("strategy", spec.name, [*self.builtins, "FILE.py"])
        with error_context(spec.name):
            for key in spec.options:
                if key not in builtin.parameters:
                    raise unknown_name_error("parameter", key, builtin.parameters)
            parameters = {
                key: parameter.validator.read(key, spec.options.get(key, parameter.default))
                for key, parameter in builtin.parameters.items()
            }
            if builtin.check:
                builtin.check(rules.for_strategies(), players, **parameters)
        build = _builder(
            builtin.build, bool(builtin.check), rules.for_strategies(), players, **parameters
        )
        edition = (
            builtin.edition(rules.for_strategies(), players, **parameters)
            if builtin.edition
            else ""
        )
        return Strategy(
            name,
            build,
            f"{name} {edition}".strip(),
            edition=edition,
            reads_table=builtin.reads_table,
        )

    def catalogue(self, rules: R) -> Work:
        rows = []
        for name, builtin in self.builtins.items():
            rows.append({"strategy": name, "description": builtin.about})
            for key, each in builtin.parameters.items():
                rows.append(
                    {
                        "strategy": name,
                        "parameter": key,
                        "default": str(each.default),
                        "description": each.about,
                    }
                )
        footer = "Set parameters as in -s NAME:key=value,key=value."
        layout = Layout(
            "strategy", "parameter", "default", prose_column("description"), footer=footer
        )
        return Work(new_report("strategies", layout, rules), DirectRows(lambda: rows))


def _of_function(
    name: str, tabulate: Callable[[int], P], files: tuple[str, ...], players: int
) -> Strategy[P]:
    return replace(
        _ready(name, tabulate(players), files), resized=partial(_of_function, name, tabulate, files)
    )


def _ready(name: str, play: Any, files: tuple[str, ...]) -> Strategy[Any]:
    return Strategy(
        name,
        lambda *_: play,
        f"{name} {play.digest[:12]}",
        files,
        reads_table=isinstance(play, CallbackPolicy),
    )


@lru_cache(maxsize=32)
def _tabulate_once(tabulate: Callable[..., Any], /, *arguments: object) -> Any:
    return tabulate(*arguments)


@lru_cache(maxsize=96)
def _builder(
    build: Callable[..., Any], is_slow: bool, /, *arguments: object, **parameters: object
) -> Builder[Any]:
    """The same arguments give the same function, which builds only once."""
    built: list[Any] = []

    def build_once(progress: Progress, threads: int | None = None) -> Any:
        if not built:
            built.append(
                build(
                    *arguments,
                    **parameters,
                    **({"progress": progress, "threads": threads} if is_slow else {}),
                )
            )
        return built[0]

    return build_once


@dataclass(frozen=True)
class BuiltTable(Generic[R, P]):
    """A table whose strategies are built, and a seed: all that decides its hands. It can be sent to a worker."""

    rules: R
    players: int
    labels: list[str]
    policies: tuple[P, ...]
    seed: int

    @classmethod
    def of(cls, table: TableSetup[R, P], run: "Run") -> Self:
        return cls(table.rules, table.players, table.labels, table.build_policies(run), run.seed)
