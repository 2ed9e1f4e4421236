"""Illumina array intensities and their BS and oxBS pairs."""
