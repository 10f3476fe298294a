"""Running commands: chunks on threads or a cluster, checkpoints and batches."""
