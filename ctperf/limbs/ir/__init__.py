"""Word programs: their steps, their builder, their contracts, and running them."""
