import asyncio
import json
import os
import pickle
from importlib.resources import files

import pytest

import tollgate
from tollgate import AsyncTollgate, every_item, every_item_async

SAVE = {"id": "save", "tool": "file.write", "args": {"path": "note.txt", "text": "${{ input.text }}"}}
IDLE = {"steps": [{"id": "look", "tool": "file.list"}]}


def graph(automation):
    return {
        "root": "work",
        "nodes": {"work": {"automation": automation}, "done": {"terminal": "complete"}},
        "edges": [{"from": "work", "transition": "worked", "to": "done"}],
    }


def test_is_installed_with_its_type_marker():
    assert "site-packages" in tollgate.__file__
    assert files("tollgate").joinpath("py.typed").is_file()


def test_takes_a_run_through_its_gate(client, name, pending):
    text = 'naïve \u2028 "日本語" 🚦'
    client.automations.save(name, {"inputs": {"text": {"type": "string"}}, "steps": [SAVE]})
    run = client.runs.start(name, input={"text": text})
    approval = pending(run_id=run["id"], mine=True)
    assert approval["args"]["text"] == text
    with pytest.raises(TimeoutError):
        client.wait_for_run(run["id"], timeout=0)

    client.approvals.decide(approval["id"], "approve", reason=None)
    assert client.wait_for_run(run["id"], timeout=45)["status"] == "succeeded"
    with pytest.raises(tollgate.Conflict) as late:
        client.approvals.decide(approval["id"], "reject")
    assert late.value.problem["winning_decision"]["actor"] == "admin"
    assert approval["id"] in [json.loads(line).get("approval_id") for line in client.receipts.export().splitlines()]


def test_repeats_nothing_under_one_idempotency_key(client, name):
    client.automations.save(name, IDLE)
    assert len({client.runs.start(name, idempotency_key=key)["id"] for key in ("a", "a", "b")}) == 2


def test_publishes_an_orchestration_under_if_match(client, name):
    client.automations.save(name, IDLE)
    assert client.orchestrations.save(name, graph(name), if_match=0)["revision"] == 1
    with pytest.raises(tollgate.PreconditionFailed) as stale:
        client.orchestrations.save(name, graph(name), if_match=0)
    assert stale.value.problem["current_revision"] == 1
    assert client.orchestrations.publish(name, if_match=1)["pins"] == {name: 1}
    assert client.orchestrations.version(name, 1)["definition"]["root"] == "work"
    assert client.orchestrations.dry_run(name, from_="work")["allowed"]


def test_raises_each_problem_as_its_own_exception(client, connect, admin):
    with pytest.raises(tollgate.Invalid, match='Did you mean "steps"') as invalid:
        client.automations.save("typo", "name: typo\nstpes: []\n")
    assert invalid.value.problems[0]["line"] == 2
    assert pickle.loads(pickle.dumps(invalid.value)).problems == invalid.value.problems
    with pytest.raises(tollgate.Unauthenticated):
        connect(token="tg_unknown").me()
    with pytest.raises(tollgate.Forbidden):
        connect(token=admin.tokens.create("ada")["token"] + "\n").tokens.list()


@pytest.mark.parametrize("id", ["run_none", "", ".", "..", "../me", "?limit=1", "#", "%2e%2e"])
def test_keeps_an_id_from_changing_the_route(client, id):
    with pytest.raises(tollgate.NotFound):
        client.runs.get(id)


def test_never_quotes_a_token_that_it_cannot_send(connect):
    with pytest.raises(ValueError, match="no header may hold") as refused:
        connect(token="secret\nsecret").me()
    assert "secret" not in str(refused.value)


def test_does_not_take_another_service_for_an_event_stream(connect):
    with pytest.raises(tollgate.TollgateError) as refused:
        next(connect(url=os.environ["STAGE_URL"]).events.stream())
    assert refused.value.type == "unexpected"


def test_walks_every_page(admin, name):
    admin.automations.save(name, IDLE)
    started = [admin.runs.start(name)["id"] for _ in range(5)]

    async def walk():
        async with AsyncTollgate() as client:
            return [run["id"] async for run in every_item_async(client.runs.list, automation=name, limit=2)]

    assert [run["id"] for run in every_item(admin.runs.list, automation=name, limit=2)] == started[::-1]
    assert asyncio.run(walk()) == started[::-1]
