from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice

import pytest

import tollgate

FLAVOURS = ("sync", "async")


def test_carries_streams_and_gated_calls_across_a_crash(admin, connect_as, gate_as, name, pending, stage):
    def make_tokens():
        return [admin.tokens.create("ada")["id"] for _ in range(2)]

    def never():
        pytest.fail("The function was called.")

    def pay(amount):
        return amount

    cursor = str(list(tollgate.every_item(admin.events.list, limit=500))[-1]["seq"])
    with ThreadPoolExecutor() as pool:
        gated = {one: gate_as(one, pay, "billing.refund", run_id=name + one, timeout=120) for one in FLAVOURS}
        unasked = [gate_as(one, never, "look_up") for one in FLAVOURS]
        calls = [pool.submit(gated[one], amount) for amount, one in enumerate(FLAVOURS)]
        approvals = [pending(run_id=name + one) for one in FLAVOURS]
        streams = [connect_as(one).events.stream(type="token.created", cursor=cursor) for one in FLAVOURS]
        made = make_tokens()
        for stream in streams:
            assert [event["data"]["token_id"] for event in islice(stream, 6)][4:] == made

        stage("kill")
        later = [pool.submit(list, islice(stream, 2)) for stream in streams]
        try:
            for call in (*unasked, lambda: next(connect_as("sync").events.stream())):
                with pytest.raises(tollgate.Unreachable):
                    call()
        finally:
            stage("boot")

        made = make_tokens()
        for approval in approvals:
            admin.approvals.decide(approval["id"], "approve")
        assert [call.result() for call in calls] == [0, 1]
        for stream, events in zip(streams, later, strict=True):
            with closing(stream):
                assert [event["data"]["token_id"] for event in events.result()] == made


def test_ends_a_stream_whose_token_is_revoked(admin, connect):
    token = admin.tokens.create("ada")
    stream = connect(token=token["token"]).events.stream(cursor="0")
    assert next(stream)["seq"] == 1
    admin.tokens.revoke(token["id"])
    with pytest.raises(tollgate.Unauthenticated):
        list(stream)
