"""What the kernels of all games share: compiling, dealing, choosing moves and tallying."""
