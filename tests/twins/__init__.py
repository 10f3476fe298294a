"""Plain, slow versions of both games, sharing no code with cardodds, to check its kernels against."""
