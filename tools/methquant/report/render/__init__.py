"""A report document as HTML, PDF or MultiQC content."""
