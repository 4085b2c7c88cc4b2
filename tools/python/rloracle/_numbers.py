"""Numbers on their way to and from the extension."""

from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError

Number: TypeAlias = "float | str | Fraction | Decimal | np.floating[Any] | np.integer[Any]"
Numbers: TypeAlias = NDArray[np.float64] | NDArray[np.float32] | list[str]


@Rational.register
class _LowestTerms(NamedTuple):
    numerator: int
    denominator: int


def fraction(ratio: tuple[int, int]) -> Fraction:
    """Fraction trusts a Rational to be in lowest terms, and so spends no time on a gcd."""
    return Fraction(cast(Rational, _LowestTerms(*ratio)))


def read_fraction(text: str) -> Fraction:
    """A decimal, or a fraction in lowest terms, of any length."""
    top, slash, bottom = text.partition("/")
    return fraction((int(Decimal(top)), int(Decimal(bottom)))) if slash else Fraction(Decimal(top))


def text(number: object) -> str:
    """A float is its shortest decimal, so 0.99 is 99/100. A fraction may have any length."""
    if isinstance(number, Rational) and not isinstance(number, bool):
        top, bottom = Decimal(int(number.numerator)), Decimal(int(number.denominator))
        return str(top) if bottom == 1 else f"{top}/{bottom}"
    return str(number)


def as_array(values: object, name: str) -> NDArray[Any]:
    """An array of real numbers, or of objects and texts that may be such."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"the rows of {name} differ in length; give a full array") from None
    if array.dtype.kind not in "biufOU" or (
        array.dtype.kind == "f" and array.itemsize not in (4, 8)
    ):
        raise InputError(
            f"{name} holds {array.dtype}; give float64, float32, integers or fractions"
        )
    return array


def numbers(array: NDArray[Any]) -> Numbers:
    """The entries in one line. Floats keep their type, which says how they were rounded."""
    flat = array.ravel()
    if flat.dtype.kind == "f":
        return np.ascontiguousarray(flat, dtype=f"f{flat.itemsize}")
    if flat.dtype.kind in "biu" and np.all(np.abs(flat.astype(np.float64)) < 2**53):
        return flat.astype(np.float64)
    return [text(entry) for entry in flat]


def indices(values: ArrayLike, name: str) -> NDArray[np.int64]:
    array = as_array(values, name)
    if array.ndim != 1:
        raise InputError(f"{name} has the shape {array.shape}; give a list of indices")
    if array.size and array.dtype.kind not in "iu":
        raise InputError(f"{name} holds {array.dtype}; give integer indices")
    return np.ascontiguousarray(array, dtype=np.int64)
