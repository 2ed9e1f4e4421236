"""The content of each report section."""
