"""The audit methods."""
