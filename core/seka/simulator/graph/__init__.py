"""The betting graph: a cache of played hands, which a block of new hands can walk.

Playing a hand by the rules is slow, and most hands repeat the betting of an earlier one. So each
thread remembers the betting that it has seen, and the outcomes at its ends. A new hand then costs
one table lookup for each move. The graph holds no rules: a hand that leaves it is played by the
rules, and then added to it.

`play_with_graph` is the only way to play, and nothing outside this folder knows the graph's arrays.

    nodes.py     the data layout; read it first
    lanes.py     the kernel that walks one deal of many hands at once
    walker.py    whole hands: their replays, and whether their stacks were deep enough
    learning.py  the kernels that add traced hands to the graph
    memory.py    each thread's arrays, and when to stop learning
    playing.py   `play_with_graph`
"""

from .playing import graph_calls, play_with_graph

__all__ = ["graph_calls", "play_with_graph"]
