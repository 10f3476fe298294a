"""Golf's strategies, as tables that NumPy builds. The kernels that play them are in simulator/."""
