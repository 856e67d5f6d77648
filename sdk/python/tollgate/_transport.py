"""The only I/O, once blocking and once not."""

import asyncio
import time
from collections.abc import AsyncGenerator, Generator
from contextlib import aclosing, closing
from typing import Any, cast

import httpx
from httpx_sse import EventSource

from ._errors import TollgateError
from ._flows import Flow
from ._streams import RECONNECT_SECONDS, Position, is_stream
from ._wire import Request, reaching, refusal
from .types_generated import Event


class Transport:
    def __init__(self, client: httpx.Client) -> None:
        self.client = client

    def send[Answer](self, request: Request[Answer]) -> Answer:
        with reaching(self.client.base_url):
            return request.read(self.client.send(request.build(self.client)))

    def run[Result](self, flow: Flow[Result]) -> Result:
        try:
            step = next(flow)
            while True:
                try:
                    answer = self.send(step) if isinstance(step, Request) else _sleep(step)
                except TollgateError as error:
                    step = flow.throw(error)
                else:
                    step = flow.send(answer)
        except StopIteration as end:
            return cast(Result, end.value)

    def stream(self, request: Request[Any]) -> Generator[Event]:
        client, position = self.client, Position(request)
        while True:
            try:
                with (
                    reaching(client.base_url),
                    closing(client.send(position.next_request(client), stream=True)) as response,
                ):
                    if not is_stream(response):
                        response.read()
                        raise refusal(response)
                    position.connected(response)
                    for message in EventSource(response).iter_sse():
                        if event := position.advance(message):
                            yield event
            except TollgateError as error:
                if not position.can_resume_after(error):
                    raise
            time.sleep(RECONNECT_SECONDS)


def _sleep(seconds: float) -> Any:
    time.sleep(seconds)


class AsyncTransport:
    def __init__(self, client: httpx.AsyncClient) -> None:
        self.client = client

    async def send[Answer](self, request: Request[Answer]) -> Answer:
        with reaching(self.client.base_url):
            return request.read(await self.client.send(request.build(self.client)))

    async def run[Result](self, flow: Flow[Result]) -> Result:
        try:
            step = next(flow)
            while True:
                try:
                    answer = await (self.send(step) if isinstance(step, Request) else asyncio.sleep(step))
                except TollgateError as error:
                    step = flow.throw(error)
                else:
                    step = flow.send(answer)
        except StopIteration as end:
            return cast(Result, end.value)

    async def stream(self, request: Request[Any]) -> AsyncGenerator[Event]:
        client, position = self.client, Position(request)
        while True:
            try:
                with reaching(client.base_url):
                    async with aclosing(await client.send(position.next_request(client), stream=True)) as response:
                        if not is_stream(response):
                            await response.aread()
                            raise refusal(response)
                        position.connected(response)
                        async with aclosing(EventSource(response).aiter_sse()) as messages:
                            async for message in messages:
                                if event := position.advance(message):
                                    yield event
            except TollgateError as error:
                if not position.can_resume_after(error):
                    raise
            await asyncio.sleep(RECONNECT_SECONDS)
