"""Kubernetes quantities: `500m`, `1.5Gi`, `1e3`."""

import re
from decimal import Decimal

_SCALES = {
    **{f"{prefix}i": Decimal(1024) ** power for power, prefix in enumerate("KMGTPE", start=1)},
    **{prefix: Decimal(1000) ** power for power, prefix in enumerate(["n", "u", "m", "", *"kMGTPE"], start=-3)},
}
_MAX_LENGTH = 64
_QUANTITY = re.compile(r"([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+))(?:([eE][+-]?[0-9]{1,3})|([KMGTPE]i|[numkMGTPE]))?")


def parse_quantity(value: str | int | float) -> Decimal:
    """The exact number of bytes or cores. Raises ValueError for what Kubernetes would refuse."""
    if len(str(value)) > _MAX_LENGTH:
        raise ValueError(f"a quantity may have at most {_MAX_LENGTH} characters")
    match = _QUANTITY.fullmatch(str(value))
    if match is None:
        raise ValueError(f"{value!r} is not a quantity such as 500m, 2 or 10Gi")
    number, exponent, suffix = match.groups("")
    return Decimal(number + exponent) * _SCALES[suffix]
