"""Witnesses for the library's own fields: inputs that set and clear each rare carry."""
