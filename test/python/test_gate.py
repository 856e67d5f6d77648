from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

import pytest

from tollgate import AsyncTollgate, CallDenied


@pytest.fixture
def gate(gate_as, flavour):
    return lambda function, *args, **options: gate_as(flavour, function, *args, **options)


def refund(order, amount=40, **more):
    return {"order": order, "amount": amount, **more}


def never(order, amount=40):
    pytest.fail("The function was called.")


def test_runs_what_was_approved_though_the_caller_changes_it_meanwhile(gate, admin, name, pending):
    lines = ["a"]
    with ThreadPoolExecutor() as pool:
        call = pool.submit(gate(refund, "billing.refund", run_id=name, agent="bot"), name, lines=lines)
        approval = pending(run_id=name)
        lines.append("b")
        admin.approvals.decide(approval["id"], "approve")
        assert call.result() == approval["args"] == {"order": name, "amount": 40, "lines": ["a"]}
    assert (approval["requested_by"], approval["agent"]) == ("coder", "bot")


def test_raises_when_a_person_rejects(gate, admin, name, pending):
    with ThreadPoolExecutor() as pool:
        call = pool.submit(gate(never, "billing.refund", run_id=name), name)
        admin.approvals.decide(pending(run_id=name)["id"], "reject", reason="Too late")
        with pytest.raises(CallDenied, match="Too late"):
            call.result()


def test_follows_policy_without_asking(gate):
    def look_up(order, connection):
        return order, connection

    connection = object()
    assert gate(look_up, unshown=["connection"])("A1", connection) == ("A1", connection)
    for denied in (lambda: gate(never)("A1"), lambda: gate(never, "billing.refund")("A1", 5000)):
        with pytest.raises(CallDenied):
            denied()


def test_keeps_every_digit_of_a_number(gate, admin, name, pending):
    numbers = [8123456789012345671, Decimal("888888888888888.88"), Decimal("1.000000000000000001"), 19.99]
    with ThreadPoolExecutor() as pool:
        call = pool.submit(gate(refund, "billing.refund", run_id=name), numbers, 1)
        approval = pending(run_id=name)
        admin.approvals.decide(approval["id"], decision="approve")
    assert repr(approval["args"]["order"]) == repr(call.result()["order"]) == repr(numbers)


def test_gives_up_at_its_timeout(gate, name):
    with pytest.raises(TimeoutError, match="was not called"):
        gate(never, "billing.refund", timeout=0.05)(name)


@pytest.mark.parametrize("value", [date.min, float("nan"), Decimal("Infinity"), {1: "a"}, [{"deep": b"bytes"}]])
def test_refuses_what_people_could_not_be_shown(gate, value):
    with pytest.raises(TypeError, match="`order"):
        gate(never, "look_up")(value)


def test_gates_a_method_without_showing_its_object(admin):
    class Shop:
        @admin.gated()
        def look_up(self, order):
            return order

    assert Shop().look_up("A1") == "A1"


def test_refuses_a_decorator_that_is_written_wrongly(admin):
    async def later():
        pass

    for mistake in (
        lambda: admin.gated(never),
        lambda: admin.gated()(later),
        lambda: AsyncTollgate().gated()(never),
        lambda: admin.gated(unshown=["ordr"])(never),
    ):
        with pytest.raises(TypeError):
            mistake()
