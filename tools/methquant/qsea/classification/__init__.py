"""A linear classifier of samples, validated by nested cross-validation."""
