"""Statistics that both analyses need."""
