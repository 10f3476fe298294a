"""The cheat sheet: a solved strategy, simplified to one page that a person can follow.

making.py takes these steps, and rows.py defines the `Sheet` that they make:

    observing.py           record the solution's decisions in simulated hands
    fitting.py, ranges.py  summarise them as rows, each with a few ranges of points
    tuning.py              play the sheet, as policy.py builds it, and adjust the ranges
    tables.py              measure it on other deals
"""
