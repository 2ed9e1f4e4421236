"""Tumour and cell-type fractions from a mixture likelihood on counts."""
