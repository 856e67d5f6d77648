import pytest

import tollgate

LOOK = [{"id": "look", "tool": "file.list"}]
ORCHESTRATION = """
root: plan
nodes:
  plan: { automation: NAME-plan }
  signed: { wait: { condition: '${{ goal.id }}', timeout: 1d } }
  build: { automation: NAME-build }
  done: { terminal: complete, artifact_type: report }
edges:
  - { from: plan, transition: planned, to: signed, artifact: { type: plan },
      approval: { title: 'Do ${{ goal.objective }}?' } }
  - { from: signed, transition: woken, to: build }
  - { from: build, transition: replan, to: plan }
  - { from: build, transition: built, to: done, artifact: { schema: { type: object, required: [url] } } }
"""


def test_drives_a_goal_from_its_draft_to_its_final_artifact(client, name, pending):
    plan = {"type": "plan", "value": "${{ input.weeks }}"}
    client.automations.save(f"{name}-plan", {"inputs": {"weeks": {"type": "integer"}}, "steps": LOOK, "artifact": plan})
    client.automations.save(f"{name}-build", {"steps": LOOK, "output": "${{ artifact.value }}"})
    client.orchestrations.save(name, ORCHESTRATION.replace("NAME", name))
    with pytest.raises(tollgate.Conflict, match="Publish it first"):
        client.goals.start(name, "the launch", input={"weeks": 3})
    client.orchestrations.publish(name)
    id = client.goals.start(name, "the launch", input={"weeks": 3})["id"]

    # Neither an edit nor archiving reaches a goal that has begun.
    client.automations.save(f"{name}-build", {"steps": LOOK, "output": "edited"})
    client.orchestrations.archive(name)
    with pytest.raises(tollgate.Conflict, match="archived"):
        client.goals.start(name, "another", input={"weeks": 1})

    approval = pending(goal_id=id)
    assert approval["title"] == "Do the launch?"
    client.approvals.decide(approval["id"], "approve")
    next(client.events.stream(goal_id=id, type="wait.*", cursor="0"))
    client.waits.resolve(client.goals.waits(id)["items"][0]["id"])
    goal = client.wait_for_goal(id, until=["awaiting_transition"], timeout=45)
    assert client.runs.get(goal["run_id"])["output"] == 3

    with pytest.raises(tollgate.Invalid):
        client.goals.complete(id, artifact={"type": "report", "value": {}})
    client.goals.complete(id, artifact={"type": "report", "value": {"url": "/launch"}})
    assert client.wait_for_goal(id, timeout=45)["status"] == "completed"
    assert client.goals.artifacts(id)["items"][-1]["value"] == {"url": "/launch"}
