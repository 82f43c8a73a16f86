add_curves(pairing)
