import functools
import inspect
import os
from collections.abc import Awaitable, Callable, Collection, Coroutine
from typing import Any, Self

import httpx

from ._api_generated import Api, AsyncApi
from ._flows import Flow, poll
from ._gate import Guard
from ._transport import AsyncTransport, Transport
from ._wire import Request, route
from .types_generated import Goal, Run

DEFAULT_URL = "http://127.0.0.1:7411"


def _settings(url: str | None, token: str | None, options: dict[str, Any]) -> dict[str, Any]:
    url = url or os.environ.get("TOLLGATE_URL") or DEFAULT_URL
    if not url.startswith(("http://", "https://")):
        raise ValueError(f'"{url}" is not a server\'s URL. Write it as {DEFAULT_URL}.')
    headers = httpx.Headers(options.get("headers"))
    # A token read from a file often ends in a newline.
    if token := (os.environ.get("TOLLGATE_API_TOKEN", "") if token is None else token).strip():
        headers["authorization"] = f"Bearer {token}"
    # Each held call and each stream takes a connection, and must not starve the request that would decide it.
    return {
        "timeout": 60,
        "limits": httpx.Limits(max_keepalive_connections=20),
        **options,
        "base_url": url,
        "headers": headers,
    }


def _run_end(id: str, timeout: float | None) -> Flow[Run]:
    request: Request[Run] = Request("GET", route("/runs/{}", id))
    return poll(request, lambda run: run["ended_at"] is not None, timeout)


def _goal_reaches(id: str, until: Collection[str], timeout: float | None) -> Flow[Goal]:
    request: Request[Goal] = Request("GET", route("/goals/{}", id))
    return poll(request, lambda goal: goal["ended_at"] is not None or goal["status"] in until, timeout)


def _require_name(tool: object) -> None:
    if callable(tool):
        raise TypeError("Write the decorator with parentheses: @client.gated().")


class Tollgate(Api):
    """A blocking client. The defaults are `TOLLGATE_URL` and `TOLLGATE_API_TOKEN`; other options go to httpx."""

    def __init__(self, url: str | None = None, token: str | None = None, **options: Any) -> None:
        super().__init__(Transport(httpx.Client(**_settings(url, token, options))))

    def gated[**Params, Result](
        self,
        tool: str | None = None,
        *,
        agent: str | None = None,
        run_id: str | None = None,
        unshown: Collection[str] = (),
        timeout: float | None = None,
    ) -> Callable[[Callable[Params, Result]], Callable[Params, Result]]:
        """Makes a function run only once the gate allows its arguments, and otherwise raise `CallDenied`."""
        _require_name(tool)

        def decorate(function: Callable[Params, Result]) -> Callable[Params, Result]:
            if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
                raise TypeError("Waiting here would block the event loop. Gate an async function with AsyncTollgate.")
            guard = Guard(function, tool, agent, run_id, unshown, timeout)

            @functools.wraps(function)
            def call(*args: Params.args, **kwargs: Params.kwargs) -> Result:
                allowed = self._http.run(guard.ask(args, kwargs))
                return function(*allowed.args, **allowed.kwargs)

            return call

        return decorate

    def wait_for_run(self, id: str, *, timeout: float | None = None) -> Run:
        """Gives the run once it has ended, however it ended."""
        return self._http.run(_run_end(id, timeout))

    def wait_for_goal(self, id: str, *, until: Collection[str] = (), timeout: float | None = None) -> Goal:
        """Gives the goal once it has one of the statuses, or has ended."""
        return self._http.run(_goal_reaches(id, until, timeout))

    def close(self) -> None:
        self._http.client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncTollgate(AsyncApi):
    """The same client for asyncio."""

    def __init__(self, url: str | None = None, token: str | None = None, **options: Any) -> None:
        super().__init__(AsyncTransport(httpx.AsyncClient(**_settings(url, token, options))))

    def gated[**Params, Result](
        self,
        tool: str | None = None,
        *,
        agent: str | None = None,
        run_id: str | None = None,
        unshown: Collection[str] = (),
        timeout: float | None = None,
    ) -> Callable[[Callable[Params, Awaitable[Result]]], Callable[Params, Coroutine[Any, Any, Result]]]:
        """Makes an async function run only once the gate allows its arguments, and otherwise raise `CallDenied`."""
        _require_name(tool)

        def decorate(function: Callable[Params, Awaitable[Result]]) -> Callable[Params, Coroutine[Any, Any, Result]]:
            if not inspect.iscoroutinefunction(function):
                raise TypeError("AsyncTollgate gates async functions. Gate this one with Tollgate.")
            guard = Guard(function, tool, agent, run_id, unshown, timeout)

            @functools.wraps(function)
            async def call(*args: Params.args, **kwargs: Params.kwargs) -> Result:
                allowed = await self._http.run(guard.ask(args, kwargs))
                result: Result = await function(*allowed.args, **allowed.kwargs)
                return result

            return call

        return decorate

    async def wait_for_run(self, id: str, *, timeout: float | None = None) -> Run:
        """Gives the run once it has ended, however it ended."""
        return await self._http.run(_run_end(id, timeout))

    async def wait_for_goal(self, id: str, *, until: Collection[str] = (), timeout: float | None = None) -> Goal:
        """Gives the goal once it has one of the statuses, or has ended."""
        return await self._http.run(_goal_reaches(id, until, timeout))

    async def aclose(self) -> None:
        await self._http.client.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
