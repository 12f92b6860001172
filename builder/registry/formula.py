"""What a metric adds up for each row: `price * quantity - discount`."""

import ast
import operator
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from itertools import repeat

from builder.errors import InputError

MAX_LENGTH = 300

Term = Callable[[Mapping[str, list[Decimal]], int], Iterable[Decimal]]
"""Takes a column for each name, and the number of rows. Gives a value a row."""
# No division: its result may have no exact decimal.
_OPERATORS: dict[type, Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
}


class Formula:
    def __init__(self, text: str) -> None:
        self._text = " ".join(text.replace("×", "*").split())
        self.names: list[str] = []
        if len(self._text) > MAX_LENGTH:
            raise InputError(f"a sum may be up to {MAX_LENGTH} characters long")
        try:
            self.evaluate = self._term(ast.parse(self._text, mode="eval").body)
        except (SyntaxError, ValueError, ArithmeticError):
            raise InputError(
                f"the sum {text!r} may hold properties, numbers, + - * and brackets. Quote a name that has a space"
            ) from None

    def _term(self, node: ast.expr) -> Term:
        match node:
            case ast.Name(id=name) | ast.Constant(value=str(name)):
                self.names.append(name)
                return lambda columns, _: columns[name]
            case ast.Constant():
                number = Decimal(ast.get_source_segment(self._text, node) or "")  # the text, not Python's float
                if abs(number.adjusted()) < MAX_LENGTH:
                    return lambda _, size: repeat(number, size)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                inner = self._term(operand)
                return lambda *rows: map(operator.neg, inner(*rows))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                apply, first, second = _OPERATORS[type(op)], self._term(left), self._term(right)
                return lambda *rows: map(apply, first(*rows), second(*rows))
        raise ValueError(node)
