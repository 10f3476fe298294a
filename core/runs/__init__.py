"""Running commands: on threads, a cluster or a GPU, with checkpoints, and in batches."""
