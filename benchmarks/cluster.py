"""Two one-thread Dask workers on this machine against two local threads.

python benchmarks/cluster.py        needs the `cluster` extra
"""

from functools import partial
from typing import Any

from distributed import LocalCluster
from measuring import in_turn, scaled, seconds, show, show_machine

from cardodds import golf

HANDS = scaled(1_000_000_000)


def speed(**where: Any) -> float:
    return HANDS / 1e6 / seconds(partial(golf.simulate, hands=HANDS, **where))


if __name__ == "__main__":
    show_machine()
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        golf.simulate(hands=HANDS // 5, scheduler=cluster.scheduler_address)
        timings = in_turn(
            partial(speed, scheduler=cluster.scheduler_address), partial(speed, threads=2), 3
        )
    show(["2 workers, M hands/s", "2 threads, M hands/s", "ratio"], [timings])
