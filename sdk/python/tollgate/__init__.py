"""The Python client for Tollgate, in which each risky action waits for a person."""

from . import types_generated as types
from ._client import AsyncTollgate, Tollgate
from ._errors import (
    CallDenied,
    Conflict,
    Forbidden,
    Invalid,
    NotFound,
    PreconditionFailed,
    TollgateError,
    Unauthenticated,
    Unreachable,
)
from ._pages import Page, every_item, every_item_async

__all__ = [
    "AsyncTollgate",
    "CallDenied",
    "Conflict",
    "Forbidden",
    "Invalid",
    "NotFound",
    "Page",
    "PreconditionFailed",
    "Tollgate",
    "TollgateError",
    "Unauthenticated",
    "Unreachable",
    "every_item",
    "every_item_async",
    "types",
]
