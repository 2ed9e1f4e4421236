"""The `methquant oxbs` commands."""
