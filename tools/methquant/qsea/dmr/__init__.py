"""Differentially methylated windows, regions and blocks."""
