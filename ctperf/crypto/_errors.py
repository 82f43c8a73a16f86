"""The errors that several schemes raise, beyond those of the package."""

from ..errors import Error, InvalidInput, InvalidSignature


class MalformedSignature(InvalidSignature, InvalidInput):
    """Bytes that cannot be a signature. Who handles either kind of error handles this one."""


class UnsafeKey(InvalidSignature, InvalidInput):
    """A key under which a forgery could pass. Who handles either kind of error handles this one."""


class SigningFailure(Error):
    """A signature failed its own check and was withheld: the machine or the key is faulty."""
