"""Enrichment profiles, and the known levels that calibrate them."""
