"""Each player's chances at a showdown, if nobody folds.

`ranges` reads the players, and `methods` chooses among three ways to compute the answer:
`enumeration` and `sieve` are exact, and `sampling` serves wherever they would be too slow.
"""
