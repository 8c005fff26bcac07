"""One reader for each producer."""

# The modules here, tried in this order and imported only when reached. Each has
# `read(document, options) -> list[Run] | None`, where None means "not mine". Those that can
# decode JSON straight into their own types come before those that need all of it parsed.
READERS = (
    "any_table",
    "perfxpert",
    "rocpd",
    "own_report",
    "action_history",
    "nvbench",
    "google_benchmark",
    "pytest_benchmark",
    "pyperf",
    "composable_kernel",
    "plain",
    "tritonbench",
    "tritonbench_ci",
    "kernelbench",
    "wave",
    "profiler_stats",
    "rocprof_trace",
    "hf_kernels",
    "primbench",
    "hyperfine",
    "action_benchmark",
    "liger",
    "go",
    "context_file",
    "perf_report",
)
