"""The internals of `dsa`: domain parameters and key files."""
