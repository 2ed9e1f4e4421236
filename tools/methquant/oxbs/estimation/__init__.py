"""5mC and 5hmC levels, confidence intervals and QC."""
