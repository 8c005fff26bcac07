"""Pure statistics on arrays of log cost, where larger is worse."""
