"""What can be audited, and how its inputs are described."""
