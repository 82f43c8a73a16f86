"""The worst-case vectors of the library's own fields."""
