"""One reader for each producer. A module that is not listed below is a part of one that is."""

# They are tried in this order, and imported only when reached. Each has
# `read(document, options) -> list[Run] | None`, where None means "not mine".
READERS = (
    "rounds",
    "any_table",
    # These look only at the start of a file, so a large one is never loaded or parsed in vain.
    "perfxpert",
    "rocprof_trace",
    "rocpd",
    "torch_profiler",
    "action_history",
    "pytest_benchmark",  # Its parameters may have any name, such as the next ones' keys.
    "google_benchmark",
    "nvbench",
    "pyperf",
    "kernelbench",
    "tritonbench_ci",
    "hf_kernels",
    "primbench",
    "proton",
    # These may search or parse all of it.
    "composable_kernel",
    "go",
    "hyperfine",
    "action_benchmark",
    "tritonbench",
    "own_report",
    "profiler_stats",
    "rocprof_folder",
    "plain",
    "wave",
    "liger",
    "context_file",
    "perf_report",
)
