"""CpG density, library factors, background and QC status."""
