"""Integer expressions such as 2^255 - 19, read without evaluating them as Python."""

import re

from ..errors import InvalidInput

_WORKING_BITS = 4096  # no part of an expression may be larger
_MAX_DEPTH = 40


def evaluate(text: str) -> int:
    """Return the value of an expression of decimal and hex numbers, + - * ^ ** and brackets."""
    return _Parser(text).whole()


class _Parser:
    """A recursive-descent parser that evaluates as it goes, and refuses oversized results."""

    _TOKEN = re.compile(r"0[xX](?:_?[0-9a-fA-F])+|[0-9](?:_?[0-9])*|\*\*|\S")
    _SPELLINGS = (("**", "^"), ("−", "-"), ("×", "*"), ("·", "*"))

    def __init__(self, text: str) -> None:
        self.tokens = list(self._TOKEN.finditer(text))[::-1]

    def whole(self) -> int:
        value = self._sum(0)
        if self.tokens:
            raise self._expected("one of + - * ^")
        return value

    def _sum(self, depth: int) -> int:
        value = self._product(depth)
        while sign := self._take("+", "-"):
            value += self._product(depth) * (1 if sign == "+" else -1)
        return value

    def _product(self, depth: int) -> int:
        value = self._power(depth)
        while self._take("*"):
            value *= self._power(depth)
            self._limit(value.bit_length())
        return value

    def _power(self, depth: int) -> int:
        if depth > _MAX_DEPTH:
            raise InvalidInput(f"the expression is nested more than {_MAX_DEPTH} deep")
        if self._take("-"):
            return -self._power(depth + 1)
        base = self._atom(depth)
        if not self._take("^"):
            return base
        exponent = self._power(depth + 1)
        if exponent < 0:
            raise InvalidInput("an exponent in the expression is negative")
        self._limit(max(base.bit_length() - 1, 1) * exponent)
        return int(base**exponent)

    def _atom(self, depth: int) -> int:
        if self._take("("):
            value = self._sum(depth + 1)
            if not self._take(")"):
                raise self._expected("a closing bracket")
            return value
        if not self.tokens or self.tokens[-1][0][0] not in "0123456789":
            raise self._expected("a number")
        digits = self.tokens.pop()[0]
        return int(digits, 16 if digits[:2].lower() == "0x" else 10)

    def _take(self, *symbols: str) -> str:
        """Consume the next token if it is one of these."""
        token = self.tokens[-1][0] if self.tokens else ""
        token = dict(self._SPELLINGS).get(token, token)
        if token not in symbols:
            return ""
        self.tokens.pop()
        return token

    def _expected(self, wanted: str) -> InvalidInput:
        found = "the end"
        if self.tokens:
            found = f"{self.tokens[-1][0][:20]!r} at character {self.tokens[-1].start() + 1}"
        return InvalidInput(f"malformed expression: expected {wanted}, but found {found}")

    @staticmethod
    def _limit(bits: int) -> None:
        if bits > _WORKING_BITS:
            raise InvalidInput(
                f"the expression is too large: a part of it has more than {_WORKING_BITS} bits"
            )
