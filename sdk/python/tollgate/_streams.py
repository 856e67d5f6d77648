from dataclasses import replace
from typing import Any, cast

import httpx
from httpx_sse import ServerSentEvent

from ._errors import TollgateError, may_pass
from ._json import parse_json
from ._wire import Request
from .types_generated import Event

RECONNECT_SECONDS = 0.5
# The server speaks every few seconds even when nothing happens, so a longer silence is a dead connection.
TIMEOUT = httpx.Timeout(30)


class Position:
    """Where a stream has got to, so that after an outage it misses and repeats nothing."""

    def __init__(self, request: Request[Any]) -> None:
        self._request = request
        self._cursor: str | None = request.query.get("cursor")
        self._has_connected = False

    def next_request(self, client: httpx.Client | httpx.AsyncClient) -> httpx.Request:
        request = replace(self._request, query={**self._request.query, "cursor": self._cursor}).build(client)
        request.extensions["timeout"] = TIMEOUT.as_dict()
        return request

    def connected(self, response: httpx.Response) -> None:
        self._has_connected = True
        if self._cursor is None:
            self._cursor = response.headers.get("tollgate-cursor")

    def advance(self, message: ServerSentEvent) -> Event | None:
        """A keep-alive holds no event."""
        if not message.data:
            return None
        self._cursor = message.id
        return cast(Event, parse_json(message.data))

    def can_resume_after(self, error: TollgateError) -> bool:
        return self._has_connected and may_pass(error)


def is_stream(response: httpx.Response) -> bool:
    return response.is_success and "text/event-stream" in response.headers.get("content-type", "")
