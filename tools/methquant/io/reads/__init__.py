"""Readers of alignments, fragment tables and coverage tracks."""
