from _typeshed import ReadableBuffer, WriteableBuffer

def allocate(size: int, content: ReadableBuffer, /) -> WriteableBuffer:
    """Memory that is zeroed on release. It starts as the content, and then zeros."""

def drain(source: WriteableBuffer, /) -> bytes:
    """Copy a buffer out, and zero it."""
