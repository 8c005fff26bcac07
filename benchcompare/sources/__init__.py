"""Sides as users give them, to runs on common columns."""
