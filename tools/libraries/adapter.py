"""What an adapter records: which code computes which rule, and what checking it gives."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Precision: TypeAlias = Literal["float32", "float64"]

#: For code that keeps some of its numbers in float32, whatever it is given.
SINGLE: tuple[Precision, ...] = ("float32",)


@dataclass(frozen=True)
class Check:
    """One row of the table. `fixed` and `outputs` are those of `rloracle.check_function`."""

    rule: str
    subject: str
    function: Callable[..., object]
    recorded: str = "conforms"
    fixed: Mapping[str, float] = field(default_factory=dict)
    outputs: tuple[str, ...] = ()
    #: What else the adapter keeps from the library.
    limit: str = ""
    precisions: tuple[Precision, ...] = ("float32", "float64")


def by_column(function: Callable[..., Any]) -> Callable[..., Array]:
    """Makes a function of [time, batch] arrays from a function of one sequence."""

    def batched(**given: Any) -> Array:
        def column(b: int) -> dict[str, Any]:
            return {name: x[:, b] if np.ndim(x) else x for name, x in given.items()}

        columns = range(given["rewards"].shape[1])
        return np.stack([np.asarray(function(**column(b))) for b in columns], axis=1)

    return batched
