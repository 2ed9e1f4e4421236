"""Readers of bisulfite callers' output and bisulfite alignments."""
