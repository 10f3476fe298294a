"""The compiled Seka simulator.

`Simulator` (simulator.py) plays a batch of hands, given by their numbers, in one of three ways:

- by the rules, one hand at a time (by_rules.py, and the kernel in hands.py and turns.py);
- by walking the betting graph, a cache of the hands already played by the rules (graph/);
- heads-up with nothing left to chance after the deal, by a table (heads_up_lookup.py).

All three give the same outcomes. buffers.py defines the arrays that they share.
"""
