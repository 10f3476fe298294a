"""Reading logs of Golf hands: the referee and the audit."""
