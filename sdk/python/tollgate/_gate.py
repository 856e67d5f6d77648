import copy
import inspect
import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from ._flows import Flow, permission
from ._wire import given


@dataclass(frozen=True)
class Guard:
    """Turns each call of one function into a question for the gate."""

    function: Callable[..., Any]
    tool: str | None
    agent: str | None
    run_id: str | None
    unshown: Collection[str]
    timeout: float | None

    def __post_init__(self) -> None:
        if unknown := set(self.unshown) - set(inspect.signature(self.function).parameters):
            raise TypeError(f"{self.function.__name__} has no parameter {', '.join(sorted(unknown))}.")

    def ask(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Flow[inspect.BoundArguments]:
        """Gives the arguments to call with. What runs is what people saw: a copy that nobody can change meanwhile."""
        bound = inspect.signature(self.function).bind(*args, **kwargs)
        bound.apply_defaults()
        shown: dict[str, Any] = {}
        for position, (name, value) in enumerate(bound.arguments.items()):
            if name in self.unshown or (position == 0 and name in ("self", "cls")):
                continue
            _require_json(value, name)
            value = bound.arguments[name] = copy.deepcopy(value)
            is_keywords = bound.signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD
            if is_keywords and not shown.keys().isdisjoint(value):
                raise TypeError("A keyword argument has the name of another, which it would hide from the gate.")
            shown.update(value if is_keywords else {name: value})
        labels = given({"agent": self.agent, "run_id": self.run_id})
        yield from permission({"tool": self.tool or self.function.__name__, "args": shown, **labels}, self.timeout)
        return bound


def _is_finite_number(value: Any) -> bool:
    return value.is_finite() if isinstance(value, Decimal) else isinstance(value, float) and math.isfinite(value)


def _require_json(value: Any, place: str) -> None:
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        for key, child in value.items():
            _require_json(child, f"{place}.{key}")
    elif isinstance(value, list | tuple):
        for index, child in enumerate(value):
            _require_json(child, f"{place}[{index}]")
    elif not (value is None or isinstance(value, str | int) or _is_finite_number(value)):
        raise TypeError(
            f"A gated function takes JSON values, but `{place}` holds this {type(value).__name__}, which is not one. "
            "Convert it, or name its parameter in `unshown`."
        )
