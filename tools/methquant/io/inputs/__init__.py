"""Readers of the sample sheet and the other tables that a user supplies."""
