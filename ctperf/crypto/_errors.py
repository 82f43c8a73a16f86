"""The errors that several schemes raise, beyond those of the package."""

from ..errors import Error, InvalidInput, InvalidSignature


class MalformedSignature(InvalidSignature, InvalidInput):
    """The bytes cannot be a signature. It is both an InvalidInput and an InvalidSignature."""


class UnsafeKey(InvalidSignature, InvalidInput):
    """A forgery could pass under this key. It is both an InvalidInput and an InvalidSignature."""


class SigningFailure(Error):
    """A signature failed its own check and was withheld: the machine or the key is faulty."""
