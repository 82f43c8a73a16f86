"""Text from outside: decoding a user's file, and making text safe to print."""

# A table or a key has too few words to tell rarer code pages apart. Latin-1 fits any bytes.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]


def decode(data: bytes | bytearray) -> str:
    """Return `data` as text in its likeliest encoding, with no byte-order mark."""
    from charset_normalizer import from_bytes  # slow to import, and most programs never need it

    # No threshold: digits and base64 look like noise to a measure that was made for prose.
    matches = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False
    )
    return str(matches[0])


def printable(text: str) -> str:
    """Return `text` with its control characters escaped, so that it cannot drive a terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
