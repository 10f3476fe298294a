"""Running commands: chunks on threads or a cluster, checkpoints, comparisons and sweeps."""
