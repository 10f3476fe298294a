"""The two steps of a command: check its arguments and describe the `Work`, then do it."""

import inspect
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypedDict, get_args

from ..errors import InputError, RunAborted, unknown_name_error
from ..files import FilePath
from ..inputs.settings import Settings
from ..inputs.validators import SEED, Validator, integer_between, number_between, one_of_words
from ..layout import Column, Layout
from ..report import Interrupted, Progress, Report, Row, report_with_layout
from ..version import VERSION
from .signals import deferred_signals

if TYPE_CHECKING:
    from .run import Run

P = ParamSpec("P")

MAX_THREADS = 256
PRECISION = Validator("a number above 0, such as 0.01", number_between(1e-12, 1e12).convert)

_VALIDATORS = {"seed": SEED, "threads": integer_between(1, MAX_THREADS), "precision": PRECISION}
_DEVICE = one_of_words("cpu", "cuda")
# What takes the place of each flag in Python, where a command returns its report.
_OUTPUT_FLAGS = {
    "output": "the report's to_pandas().to_csv(FILE)",
    "format": "the report's rows, to_pandas() or str()",
    "plot": "the report's plot().savefig(FILE)",
    "plot_title": "the report's plot(title=...)",
    "plot_size": "the report's plot(size=...)",
}


class RunOptions(TypedDict, total=False):
    """The keyword arguments of every command that uses chance.

    `progress` is called with the fraction of the work that is done. The others are the flags of
    the same names.
    """

    seed: int | str | None
    threads: int | str | None
    precision: float | str | None
    checkpoint: FilePath | None
    scheduler: str | None
    progress: Progress | None


def read_run_options(
    options: RunOptions, device: str = "cpu", **cpu_only: object
) -> dict[str, Any]:
    """Return the validated options that are not None, and `device` if it is a GPU.

    `cpu_only` holds the values of the command's flags that cannot be used with a GPU.
    """
    checked: dict[str, Any] = {}
    for name, value in options.items():
        if value is not None:
            checked[name] = _VALIDATORS[name].read(name, value) if name in _VALIDATORS else value
    if _DEVICE.read("device", device) == "cpu":
        return checked
    for name, value in {"scheduler": checked.get("scheduler"), **cpu_only}.items():
        if value not in (None, False):
            flag = "--" + name.replace("_", " ")
            raise InputError(f"{flag} needs the processor; leave it out, or --device {device}")
    return checked | {"device": "cuda"}


def new_report(
    command: str, layout: Layout | tuple[str | Column, ...], rules: Settings, **options: object
) -> Report:
    """Return an empty report. `options` are the arguments that would repeat the command."""
    if not isinstance(layout, Layout):
        layout = Layout(layout)
    meta = {
        "command": f"{rules.game} {command}",
        "options": options,
        "rules": rules.describe(),
        "settings": rules.to_dict(),
        "version": VERSION,
    }
    report = report_with_layout(layout, meta)
    report.notes += rules.notes()
    return report


class DirectRows:
    """A `Work.produce` that needs no `Run`, which saves a quick command the time to import one.

    `in_order` promises that each row already has exactly the report's columns, in their order.
    """

    def __init__(self, rows: Callable[[], Iterable[Row]], in_order: bool = False) -> None:
        self.rows = rows
        self.in_order = in_order

    def __call__(self, run: "Run") -> Iterable[Row]:
        """Return the rows, which need nothing from the run."""
        return self.rows()


@dataclass
class Work:
    """A command whose arguments have been checked, ready to run."""

    report: Report
    # Yields the report's rows, and may add notes and details to it.
    produce: Callable[["Run"], Iterable[Row]]
    # From `read_run_options`.
    options: dict[str, Any] = field(default_factory=dict)
    # What decides the hands, apart from the command, the rules and the seed. A checkpoint must
    # match all of it except the key "editions", which names what a release may change. A tally
    # from another edition can still be reported, but not extended.
    identity: dict[str, Any] = field(default_factory=dict)
    # The files that the command reads, which no output may replace.
    inputs: Collection[FilePath] = ()
    # Given the number of threads, returns a sentence on each long solve that must come first.
    notices: Callable[[int | None], Iterable[str]] = lambda threads: ()
    # Filled in by the run; see `Run.throughput`.
    throughput: dict[str, tuple[int, float]] = field(default_factory=dict)
    # Writes a file of the command's own. `produce` sets it once the file's contents are final.
    # It runs after the rows, so that a failed write does not lose them, and Ctrl-C waits for it.
    finish: Callable[[], None] = lambda: None
    # Whether the rows may be too many to hold, and so must be written as they are produced.
    streams: bool = False
    # The program exits with this after writing the rows.
    exit_code: int = 0
    # An error to raise after the rows have been delivered.
    failure: InputError | None = None
    # Whether Ctrl-C came. The rows may still be complete, if it came during `finish`.
    was_interrupted: bool = False

    @property
    def has_complete_column(self) -> bool:
        """Whether each row can say that it is partial."""
        return "complete" in self.report.columns

    @property
    def full_identity(self) -> dict[str, Any]:
        """Everything but the seed that a checkpoint must match."""
        identity = {name: value for name, value in self.identity.items() if name != "editions"}
        meta = self.report.meta
        return {"command": meta["command"], "rules": meta.get("rules"), **identity}

    def rows(self, run: "Run") -> Iterator[Row]:
        """Produce the rows within a run that is already open."""
        run = replace(run, editions=self.identity.get("editions", {}))
        return self._in_column_order(self.produce(run))

    def _in_column_order(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Give each row exactly the report's columns. Sampled rows already carry their seed."""
        defaults = {"rules": self.report.meta.get("rules"), "version": VERSION, "complete": True}
        blank = {column: defaults.get(column) for column in self.report.columns}
        for row in rows:
            filled = blank | row
            if len(filled) > len(blank):
                filled = {column: filled[column] for column in blank}
            yield filled

    def stream(self) -> Iterator[Row]:
        """Do the work, yielding a row at a time.

        Ctrl-C or a lost cluster or GPU ends it early, with `meta["complete"]` false.
        """
        self.report.meta["complete"] = False
        try:
            yield from self._all_rows()
            self.report.meta["complete"] = True
        except KeyboardInterrupt:
            self.was_interrupted = True
        except RunAborted as error:
            self.failure = error
        try:
            with deferred_signals():
                self.finish()
        except KeyboardInterrupt:
            self.was_interrupted = True
        except InputError as error:
            self.failure = error

    def _all_rows(self) -> Iterator[Row]:
        if isinstance(self.produce, DirectRows):
            rows = self.produce.rows()
            yield from rows if self.produce.in_order else self._in_column_order(rows)
            return
        from .run import open_run

        with open_run(self.report, self.full_identity, self.options) as run:
            self.throughput = run.throughput
            yield from self.rows(run)
            self.failure = run.failures[0] if run.failures else None

    def marked_stream(self) -> Iterator[Row]:
        """Like `stream`, but the last row's `complete` cell says whether the work finished.

        The earlier rows have been written by then, and cannot be changed. If the work stops
        before its first row there is nothing to write, so this raises the cause.
        """
        rows = self.stream()
        previous = next(rows, None)
        if previous is None:
            if not self.report.meta["complete"]:
                raise self.failure or KeyboardInterrupt
            return
        if not self.has_complete_column:
            yield previous
            yield from rows
            return
        for row in rows:
            yield previous
            previous = row
        yield previous | {"complete": self.report.meta["complete"]}

    def collect(self) -> None:
        """Do the work and put the rows in the report, or as many as there are if it is stopped."""
        with suppress(KeyboardInterrupt):
            for row in self.stream():
                self.report.rows.append(row)
        is_complete = self.report.meta.setdefault("complete", False)
        if not is_complete and self.has_complete_column:
            for row in self.report.rows:
                row["complete"] = False

    def run(self) -> Report:
        """Do the work and return the report. After Ctrl-C, raise `Interrupted` with it."""
        self.collect()
        if self.failure:
            raise self.failure
        if self.was_interrupted or not self.report.meta["complete"]:
            raise Interrupted(self.report)
        return self.report


class _FromRules:
    """The default of a rule's keyword, as `help()` shows it."""

    def __repr__(self) -> str:
        return "<from rules>"


_FROM_RULES = _FromRules()


def command(prepare: Callable[P, Work]) -> Callable[P, Report]:
    """Turn a function that returns `Work` into one that does the work and returns its `Report`.

    A function that has the parameter `rules` also takes each rule as a keyword. Those keywords are
    applied to `rules` before it is called. It declares them in its `**` parameter, for editors and
    type checkers. `first_step` gives the function that only returns the `Work`.
    """
    declared = inspect.signature(prepare)
    rules_type = _rules_type(declared)
    rule_names = [rule.name for rule in fields(rules_type)] if rules_type else []
    signature = _public_signature(declared, rules_type)

    def prepare_with_rules(*arguments: Any, **keywords: Any) -> Work:
        for name in keywords:
            if name not in signature.parameters:
                raise _unknown_option_error(name, signature)
        changes = {name: keywords.pop(name) for name in rule_names if name in keywords}
        changes = {name: value for name, value in changes.items() if value is not _FROM_RULES}
        if rules_type and changes:
            keywords["rules"] = rules_type.load(keywords.get("rules"), **changes)
        return prepare(*arguments, **keywords)

    @wraps(prepare)
    def run(*arguments: P.args, **keywords: P.kwargs) -> Report:
        return prepare_with_rules(*arguments, **keywords).run()

    annotations = {name: parameter.annotation for name, parameter in signature.parameters.items()}
    run.__annotations__ = annotations | {"return": Report}
    vars(run).update(prepare=prepare_with_rules, __signature__=signature)
    return run


def _unknown_option_error(name: str, signature: inspect.Signature) -> InputError:
    if name in _OUTPUT_FLAGS:
        return InputError(f"{name} is only for the command line; use {_OUTPUT_FLAGS[name]}")
    return unknown_name_error("option", name, signature.parameters)


def first_step(function: Callable[P, Report]) -> Callable[P, Work]:
    """Return the function that checks a `command`'s arguments and returns its `Work`."""
    prepare: Callable[P, Work] = vars(function)["prepare"]
    return prepare


def _rules_type(signature: inspect.Signature) -> type[Settings] | None:
    """Return the class of a command's `rules`, which is the first type in its annotation."""
    if "rules" not in signature.parameters:
        return None
    rules_type: type[Settings] = get_args(signature.parameters["rules"].annotation)[0]
    return rules_type


def _public_signature(
    declared: inspect.Signature, rules_type: type[Settings] | None
) -> inspect.Signature:
    """Return the signature that callers see, with the keywords of `**` listed one by one."""
    parameters = []
    keyword_types: dict[str, Any] = {}
    for parameter in declared.parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:
            [typed_dict] = get_args(parameter.annotation)
            keyword_types = typed_dict.__annotations__
        else:
            parameters.append(parameter)
    keyword = partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY)
    for name, annotation in keyword_types.items():
        if name in RunOptions.__annotations__:
            parameters.append(keyword(name, default=None, annotation=annotation))
    for rule in fields(rules_type) if rules_type else ():
        annotation = keyword_types.get(rule.name, rule.type)
        parameters.append(keyword(rule.name, default=_FROM_RULES, annotation=annotation))
    return inspect.Signature(parameters, return_annotation=Report)
