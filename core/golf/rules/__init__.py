"""The rules of Golf: settings, scoring, `State` and `View`. Nothing here imports numba."""
