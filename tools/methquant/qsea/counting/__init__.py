"""Window counts, filter counts and fragment QC of one library."""
