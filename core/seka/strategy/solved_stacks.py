"""A file that was solved for some stacks plays only at a table that starts with them."""

from collections.abc import Iterable, Sequence

from ...errors import InputError
from ...game.registry import Strategy
from .tabular import AnyPolicy, TabularPolicy


def check_solved_stacks(
    strategies: Iterable[Strategy[AnyPolicy]], stacks: Sequence[int] | None
) -> None:
    """Refuse a saved file that was solved for other stacks. None stands for unlimited ones."""
    for strategy in strategies:
        if not strategy.files:  # it is no saved file, and building it might start a solve
            continue
        policy = strategy.build(lambda share: None)
        if not isinstance(policy, TabularPolicy) or policy.stacks is None:
            continue
        if not _stacks_fit(policy.stacks, stacks):
            here = "unlimited" if stacks is None else _listed(stacks)
            raise InputError(
                f"{strategy.label} was solved for the stacks {_listed(policy.stacks)}, and these "
                f"are {here}; give the same --stack, or solve again"
            )


def _stacks_fit(solved: Sequence[int], stacks: Sequence[int] | None) -> bool:
    """Return whether the games are the same. A smaller table has the first of the stacks."""
    return stacks is not None and _effective(stacks) == _effective(solved[: len(stacks)])


def _effective(stacks: Sequence[int]) -> list[int]:
    """Return the stacks without the chips that nobody else could match."""
    second_largest = sorted(stacks)[-2]
    return [min(stack, second_largest) for stack in stacks]


def _listed(stacks: Sequence[int]) -> str:
    return ",".join(map(str, stacks))
