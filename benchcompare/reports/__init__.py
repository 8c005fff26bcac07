"""The result types. Each is also a JSON report."""
