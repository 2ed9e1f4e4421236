"""Readers of genomes, gene models and feature sets."""
