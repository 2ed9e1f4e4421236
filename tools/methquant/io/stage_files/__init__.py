"""The project's versioned Parquet files."""
