"""The history store: a folder of immutable Parquet files, one a run. See docs/history.md."""
