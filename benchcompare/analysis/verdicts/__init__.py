"""Statistics to verdicts, payoffs and totals."""
