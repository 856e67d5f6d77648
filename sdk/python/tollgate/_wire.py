"""What is sent and how answers are read. It does no I/O, so both clients share it."""

import enum
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, cast
from urllib.parse import quote

import httpx

from ._errors import TollgateError, error_for
from ._json import parse_json, serialize_json


class Omit(enum.Enum):
    """The default of an argument for which `None` means JSON's null."""

    OMIT = enum.auto()


OMIT = Omit.OMIT


def given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def route(template: str, *values: str | int) -> str:
    made = template.format(*(quote(str(value), safe="") for value in values))
    # No escaping keeps an id such as ".." from being read as part of the route.
    if any(value in ("", ".", "..") for value in values):
        raise error_for({"type": "not_found", "status": 404, "detail": f"There is nothing at {made}."})
    return made


@dataclass(frozen=True)
class Request[Answer]:
    method: str
    path: str
    query: Mapping[str, Any] = field(default_factory=dict)
    body: Mapping[str, Any] | str | None = None
    """A string is sent as it is, as YAML."""
    idempotency_key: str | None = None
    if_match: int | None = None
    is_json: bool = True

    def build(self, client: httpx.Client | httpx.AsyncClient) -> httpx.Request:
        content, media_type = None, None
        if isinstance(self.body, str):
            content, media_type = self.body, "application/yaml"
        elif self.body is not None:
            sent = {key: value for key, value in self.body.items() if value is not OMIT}
            content, media_type = serialize_json(sent), "application/json"
        headers = {
            "content-type": media_type,
            "idempotency-key": self.idempotency_key,
            "if-match": None if self.if_match is None else f'"{self.if_match}"',
        }
        return client.build_request(
            self.method,
            self.path,
            params=given(self.query),
            content=content,
            headers=given(headers),
            timeout=self._timeout(client.timeout),
        )

    def _timeout(self, usual: httpx.Timeout) -> httpx.Timeout:
        """The server holds a request for `wait` seconds on purpose, so they are not counted."""
        held = (self.body if isinstance(self.body, Mapping) else self.query).get("wait")
        if usual.read is None or not isinstance(held, int | float):
            return usual
        return httpx.Timeout(connect=usual.connect, read=usual.read + held, write=usual.write, pool=usual.pool)

    def read(self, response: httpx.Response) -> Answer:
        if not response.is_success:
            raise refusal(response)
        try:
            return cast(Answer, parse_json(response.content) if self.is_json else response.content)
        except ValueError as cause:
            raise _unexpected(response, "something other than JSON") from cause


def _unexpected(response: httpx.Response, what: object) -> TollgateError:
    # Not Tollgate's own answer, so a proxy's 404 must not pass for `NotFound`.
    detail = f"{response.url} answered {what}."
    return TollgateError({"type": "unexpected", "status": response.status_code, "detail": detail})


def refusal(response: httpx.Response) -> TollgateError:
    if "problem+json" in response.headers.get("content-type", ""):
        try:
            return error_for(parse_json(response.content))
        except ValueError, KeyError, TypeError:
            pass
    return _unexpected(response, response.status_code)


@contextmanager
def reaching(url: httpx.URL) -> Iterator[None]:
    try:
        yield
    except httpx.LocalProtocolError:
        # Its own message quotes the header, which may be the token.
        raise ValueError("The token or the idempotency key has a character that no header may hold.") from None
    except httpx.RequestError as cause:
        detail = (
            f"Tollgate does not answer at {url} ({type(cause).__name__}). "
            "Start it with `tollgate serve`, or set TOLLGATE_URL."
        )
        raise error_for({"type": "unreachable", "status": 0, "detail": detail}) from cause
