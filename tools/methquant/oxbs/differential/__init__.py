"""Differential 5mC and 5hmC at sites and in regions."""
