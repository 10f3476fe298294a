"""Plain, slow versions of both games, which share no code with the kernels that they check."""
