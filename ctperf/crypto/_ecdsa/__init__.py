"""The internals of `ecdsa`: its curves and key files."""
