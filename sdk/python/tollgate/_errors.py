from typing import Any

from .types_generated import GateAnswer


class TollgateError(Exception):
    """The server's refusal. `problem` is its whole problem+json document."""

    def __init__(self, problem: dict[str, Any]) -> None:
        super().__init__(problem)
        self.problem = problem
        self.type: str = problem["type"]
        self.status: int = problem["status"]
        self.problems: list[dict[str, Any]] = problem.get("problems", [])

    def __str__(self) -> str:
        return str(self.problem["detail"])


class Unreachable(TollgateError):
    """No whole answer came, so the request may or may not have been carried out. `status` is 0."""


class Unauthenticated(TollgateError):
    """The token is missing, unknown or revoked."""


class Forbidden(TollgateError):
    """This member may not do that."""


class NotFound(TollgateError):
    """There is no such thing, or this member may not see it."""


class Conflict(TollgateError):
    """Its state does not allow that. For a settled approval, `problem` has the `winning_decision`."""


class PreconditionFailed(TollgateError):
    """It has changed since the revision in `if_match`."""


class Invalid(TollgateError):
    """`problems` lists each mistake with its place."""


class CallDenied(Exception):
    """The gate said no, and the function was not called."""

    def __init__(self, tool: str, answer: GateAnswer) -> None:
        super().__init__(tool, answer)
        self.tool = tool
        self.answer = answer

    def __str__(self) -> str:
        return f"{self.tool} was denied: {self.answer['reason']}"


_BY_STATUS: dict[int, type[TollgateError]] = {
    0: Unreachable,
    401: Unauthenticated,
    403: Forbidden,
    404: NotFound,
    409: Conflict,
    412: PreconditionFailed,
    422: Invalid,
}


def error_for(problem: dict[str, Any]) -> TollgateError:
    return _BY_STATUS.get(problem["status"], TollgateError)(problem)


def may_pass(error: TollgateError) -> bool:
    """Whether this is an outage, and not an answer."""
    return error.status in (0, 429) or error.status >= 500
