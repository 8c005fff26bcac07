"""Runs to results: verdicts, the gate, patterns, trends and noise."""
