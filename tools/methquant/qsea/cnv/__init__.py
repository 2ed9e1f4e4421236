"""Copy number from input libraries or CpG-free fragments."""
