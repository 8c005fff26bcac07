"""Rendered reports to files, CI runners and pull requests."""
