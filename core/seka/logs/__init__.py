"""Logs of Seka hands: the referee, its diagnosis of faults, notebooks and the audit."""
