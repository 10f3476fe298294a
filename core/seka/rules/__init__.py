"""The rules of Seka, in plain Python.

settings.py holds the house rules, and deck.py and scoring.py the cards. betting.py, pots.py and
phases.py play a hand by changing a `HandState`, and are the only copy of those rules: the kernels
compile the same functions. `Position` wraps a `HandState` as an immutable value, `State` adds the
cards, and `View` is what one seat sees of a state.
"""
