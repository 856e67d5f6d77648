"""Work of several requests. A flow yields a request to send or seconds to sleep, and either client carries it out."""

import time
import uuid
from collections.abc import Callable, Generator
from typing import Any

from ._errors import CallDenied, TollgateError, may_pass
from ._wire import Request
from .types_generated import GateAnswer

type Flow[Result] = Generator[Request[Any] | float, Any, Result]

RECONNECT_SECONDS = 1.0
RECONNECTS = 60
HOLD_SECONDS = 25


def _through_outages[Result](request: Request[Result], deadline: float | None = None) -> Flow[Result]:
    for _ in range(RECONNECTS):
        try:
            answer: Result = yield request
            return answer
        except TollgateError as error:
            if not may_pass(error) or _is_past(deadline):
                raise
        yield RECONNECT_SECONDS
    answer = yield request
    return answer


def _deadline(timeout: float | None) -> float | None:
    return None if timeout is None else time.monotonic() + timeout


def _is_past(deadline: float | None) -> bool:
    return deadline is not None and time.monotonic() >= deadline


def _within(deadline: float | None, seconds: float) -> float:
    return seconds if deadline is None else max(0.0, min(seconds, deadline - time.monotonic()))


def permission(call: dict[str, Any], timeout: float | None) -> Flow[None]:
    """Returns only on `allow`. One key serves every request, so an answer lost on the way is given again."""
    key, deadline = str(uuid.uuid4()), _deadline(timeout)

    def ask(wait: float) -> Request[GateAnswer]:
        return Request("POST", "/gate/tool-call", body={**call, "wait": wait}, idempotency_key=key)

    answer: GateAnswer = yield ask(0)
    while answer["decision"] == "pending":
        if _is_past(deadline):
            raise TimeoutError(f"Nobody decided {answer.get('approval_id')} in time, so {call['tool']} was not called.")
        answer = yield from _through_outages(ask(_within(deadline, HOLD_SECONDS)), deadline)
    if answer["decision"] != "allow":
        raise CallDenied(call["tool"], answer)


def poll[Result](request: Request[Result], is_done: Callable[[Result], bool], timeout: float | None) -> Flow[Result]:
    deadline, pause = _deadline(timeout), 0.02
    answer: Result = yield request
    while not is_done(answer):
        if _is_past(deadline):
            raise TimeoutError(f"{request.path} did not get there in {timeout} seconds. It carries on.")
        yield _within(deadline, pause)
        pause = min(pause * 1.5, 2.0)
        answer = yield from _through_outages(request, deadline)
    return answer
