"""Methylation calls of sequencing libraries, joined by coordinate."""
