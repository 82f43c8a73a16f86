"""What is known of each curve and back end, and number theory. Standard library only."""
