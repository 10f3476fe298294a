"""The speed of two one-thread Dask workers on this machine, against that of two local threads.

python benchmarks/cluster.py        needs the `cluster` extra
"""

from functools import partial
from typing import Any

from distributed import LocalCluster
from measuring import in_turn, scaled, seconds, show, show_machine

from cardodds import golf

HANDS = scaled(1_000_000_000)
REPEATS = 3


def speed(**options: Any) -> float:
    """Return millions of hands of Golf per second."""
    return HANDS / 1e6 / seconds(partial(golf.simulate, hands=HANDS, **options))


def main() -> None:
    """Print the table."""
    show_machine()
    workers = {"n_workers": 2, "threads_per_worker": 1}
    with LocalCluster(**workers, host="127.0.0.1", dashboard_address=None) as cluster:
        address = cluster.scheduler_address
        golf.simulate(hands=HANDS // 5, scheduler=address)  # the workers load their kernels
        speeds = in_turn(partial(speed, scheduler=address), partial(speed, threads=2), REPEATS)
    show(["2 workers, M hands/s", "2 threads, M hands/s", "ratio"], [speeds])


if __name__ == "__main__":
    main()
