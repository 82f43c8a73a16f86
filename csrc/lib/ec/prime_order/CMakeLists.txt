add_curves(prime_order)
