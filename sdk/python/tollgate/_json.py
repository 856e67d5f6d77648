"""JSON whose numbers keep every digit."""

import json
from collections.abc import Mapping
from decimal import Decimal
from typing import Any


def _parse_fraction(literal: str) -> float | Decimal:
    exact, rounded = Decimal(literal), float(literal)
    return rounded if Decimal(repr(rounded)) == exact else exact


def parse_json(text: str | bytes) -> Any:
    """A number that a `float` would round becomes a `Decimal`."""
    return json.loads(text, parse_float=_parse_fraction)


def serialize_json(value: Any) -> str:
    """A `Decimal` becomes a JSON number with the same digits, which `json.dumps` cannot write."""
    if isinstance(value, Decimal):
        if not value.is_finite():
            raise ValueError(f"{value} is not a JSON number.")
        return str(value)
    if isinstance(value, Mapping):
        # `json.dumps` turns a key that is a number, a bool or None into a string, and refuses other types.
        members = (json.dumps({key: 0})[1:-2] + serialize_json(child) for key, child in value.items())
        return "{" + ", ".join(members) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(serialize_json, value)) + "]"
    return json.dumps(value, allow_nan=False)
