from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from typing import Any, TypedDict


class Page[Item](TypedDict):
    items: list[Item]
    next_cursor: str | None


def every_item[Item](method: Callable[..., Page[Item]], /, *args: Any, **filters: Any) -> Iterator[Item]:
    """Walks a list: `for run in every_item(client.runs.list, status="failed")`."""
    while True:
        page = method(*args, **filters)
        yield from page["items"]
        if page["next_cursor"] is None:
            return
        filters["cursor"] = page["next_cursor"]


async def every_item_async[Item](
    method: Callable[..., Awaitable[Page[Item]]], /, *args: Any, **filters: Any
) -> AsyncIterator[Item]:
    """Walks a list: `async for run in every_item_async(client.runs.list, status="failed")`."""
    while True:
        page = await method(*args, **filters)
        for item in page["items"]:
            yield item
        if page["next_cursor"] is None:
            return
        filters["cursor"] = page["next_cursor"]
