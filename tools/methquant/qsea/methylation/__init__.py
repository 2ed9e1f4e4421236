"""Beta values and credible intervals, per window and per CpG."""
