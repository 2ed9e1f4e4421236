"""The `methquant qsea` commands."""
