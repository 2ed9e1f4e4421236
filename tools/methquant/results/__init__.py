"""Queries on finished results, for export, report and plot."""
