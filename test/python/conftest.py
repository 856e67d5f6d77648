"""sdk.test.ts starts the server, and runs these tests against it."""

import asyncio
import inspect
import os
import threading
import time
import uuid

import httpx
import pytest

from tollgate import AsyncTollgate, Tollgate


class Blocking:
    """Lets one test drive the async client as it drives the other."""

    def __init__(self, target, loop):
        self._target, self._loop = target, loop

    def __getattr__(self, name):
        return Blocking(getattr(self._target, name), self._loop)

    def __call__(self, *args, **kwargs):
        result = self._target(*args, **kwargs)
        if inspect.isasyncgen(result):
            return self._each(result)
        return self._finish(result) if inspect.iscoroutine(result) else result

    def _finish(self, awaitable):
        return asyncio.run_coroutine_threadsafe(awaitable, self._loop).result(60)

    def _each(self, items):
        try:
            while (item := self._finish(self._next(items))) is not None:
                yield item
        finally:
            self._finish(self._close(items))

    async def _next(self, items):
        return await anext(items, None)

    async def _close(self, items):
        await items.aclose()


@pytest.fixture(scope="session")
def loop():
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    yield loop
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@pytest.fixture
def connect_as(loop):
    closers = []

    def connect(flavour, **options):
        client = Tollgate(**options) if flavour == "sync" else Blocking(AsyncTollgate(**options), loop)
        closers.append(client.close if flavour == "sync" else client.aclose)
        return client

    yield connect
    for close in closers:
        close()


@pytest.fixture(params=["sync", "async"])
def flavour(request):
    return request.param


@pytest.fixture
def connect(connect_as, flavour):
    return lambda **options: connect_as(flavour, **options)


@pytest.fixture
def client(connect):
    return connect()


@pytest.fixture(scope="session")
def admin():
    with Tollgate() as admin:
        yield admin


@pytest.fixture
def name():
    return f"py-{uuid.uuid4()}"


@pytest.fixture
def gate_as(connect_as, admin, loop):
    """Gates a plain function as the agent `coder`, through either client."""

    def gate(flavour, function, *args, **options):
        decorate = connect_as(flavour, token=admin.tokens.create("coder")["token"]).gated(*args, **options)
        if flavour == "sync":
            return decorate(function)

        async def twin(*args, **kwargs):
            return function(*args, **kwargs)

        twin.__name__, twin.__signature__ = function.__name__, inspect.signature(function)
        return Blocking(decorate(twin), loop)

    return gate


@pytest.fixture
def pending(admin):
    """Waits for the first approval that matches the filter."""

    def first(**filters):
        deadline = time.monotonic() + 45
        while not (items := admin.approvals.pending(**filters)["items"]):
            assert time.monotonic() < deadline, "No approval was opened."
            time.sleep(0.025)
        return items[0]

    return first


@pytest.fixture
def stage():
    """`stage("kill")` ends the server with SIGKILL, and `stage("boot")` starts it again."""
    return lambda action: httpx.post(f"{os.environ['STAGE_URL']}/{action}", timeout=90).raise_for_status()
