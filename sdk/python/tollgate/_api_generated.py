"""Generated from the OpenAPI document by `node scripts/generate-python.js`. Do not edit."""

import builtins
from collections.abc import AsyncGenerator, Generator, Mapping
from typing import Any, Literal

from . import types_generated as types
from ._pages import Page
from ._transport import AsyncTransport, Transport
from ._wire import OMIT, Omit, Request, given, route


class Approvals:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def pending(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        source: str | None = None,
        run_id: str | None = None,
        goal_id: str | None = None,
        org_id: str | None = None,
        workspace_id: str | None = None,
        mine: bool | None = None,
    ) -> Page[types.Approval]:
        """List pending approvals, newest first.

        :param cursor: The `next_cursor` of the page before.
        :param mine: Only those that wait for my vote, or were escalated to me.
        """
        return self._http.send(
            Request(
                "GET",
                "/approvals/pending",
                query={
                    "limit": limit,
                    "cursor": cursor,
                    "source": source,
                    "run_id": run_id,
                    "goal_id": goal_id,
                    "org_id": org_id,
                    "workspace_id": workspace_id,
                    "mine": mine,
                },
            )
        )

    def get(self, id: str) -> types.Approval:
        """Get an approval."""
        return self._http.send(Request("GET", route("/approvals/{}", id)))

    def decide(
        self,
        id: str,
        decision: Literal["approve", "reject", "rework"],
        *,
        reason: str | None | Omit = OMIT,
        args: dict[str, Any] | None = None,
        choice: str | None = None,
        value: Any = OMIT,
        idempotency_key: str | None = None,
    ) -> types.Approval:
        """Approve, edit, reject or send back. An edit answers with the approval that replaces this one.

        :param reason: Required for rework, where it is the feedback, and for a question, where it is the answer.
        :param args: With approve: the whole arguments to run instead.
        :param value: What goes with the choice, such as the step’s result with `mark_done`.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST",
                route("/approvals/{}/decision", id),
                body={
                    "decision": decision,
                    "reason": reason,
                    "value": value,
                    **given({"args": args, "choice": choice}),
                },
                idempotency_key=idempotency_key,
            )
        )

    def decide_many(
        self,
        decision: Literal["approve", "reject", "rework"],
        ids: builtins.list[str],
        *,
        reason: str | None | Omit = OMIT,
        choice: str | None = None,
        idempotency_key: str | None = None,
    ) -> Page[types.DecideManyAnswerItem]:
        """Decide the approvals named, with a result for each.

        :param reason: Required for rework, where it is the feedback, and for a question, where it is the answer.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST",
                "/approvals/decisions",
                body={"decision": decision, "reason": reason, "ids": ids, **given({"choice": choice})},
                idempotency_key=idempotency_key,
            )
        )

    def request(
        self,
        title: str,
        args: dict[str, Any],
        *,
        summary: str | None = None,
        tool: str | None = None,
        risk: Literal["low", "normal", "high"] | None = None,
        approval: types.ApprovalRequestApproval | None = None,
        agent: str | None = None,
        run_id: str | None = None,
        callback: types.ApprovalRequestCallback1 | types.ApprovalRequestCallback2 | None = None,
        idempotency_key: str | None = None,
    ) -> types.Approval:
        """Ask people for a decision, on behalf of code that runs elsewhere.

        :param args: Exactly what is to be approved.
        :param tool: The name by which `tools` rules and chat routes know it. Default: `external`.
        :param run_id: Your own name for the work that asks.
        :param callback: Told once it is settled.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST",
                "/approvals",
                body={
                    "title": title,
                    "args": args,
                    **given(
                        {
                            "summary": summary,
                            "tool": tool,
                            "risk": risk,
                            "approval": approval,
                            "agent": agent,
                            "run_id": run_id,
                            "callback": callback,
                        }
                    ),
                },
                idempotency_key=idempotency_key,
            )
        )

    def withdraw(self, id: str, *, reason: str | None = None, idempotency_key: str | None = None) -> types.Approval:
        """Take back a pending approval that was made with POST /approvals.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST",
                route("/approvals/{}/withdraw", id),
                body=given({"reason": reason}),
                idempotency_key=idempotency_key,
            )
        )


class Automations:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def save(self, name: str, definition: types.Automation | Mapping[str, Any] | str) -> types.SaveAutomationAnswer:
        """Save an automation as a new version.

        :param definition: A dict, or the text of a YAML or JSON file.
        """
        return self._http.send(Request("PUT", route("/automations/{}", name), body=definition))

    def get(self, name: str, *, version: int | None = None) -> types.AutomationVersion:
        """Get a version of an automation.

        :param version: Default: the latest.
        """
        return self._http.send(Request("GET", route("/automations/{}", name), query={"version": version}))

    def list(self, *, limit: int | None = None, cursor: str | None = None) -> Page[types.AutomationSummary]:
        """List the latest version of each automation."""
        return self._http.send(Request("GET", "/automations", query={"limit": limit, "cursor": cursor}))

    def plan(
        self, definition: types.Automation | Mapping[str, Any] | str, *, idempotency_key: str | None = None
    ) -> types.Plan:
        """Check an automation without saving it, and say which steps will ask.

        :param definition: A dict, or the text of a YAML or JSON file.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(Request("POST", "/plans", body=definition, idempotency_key=idempotency_key))


class Channels:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def list(self) -> Page[types.ChannelStatus]:
        """List the configured channels, with their status and bounds."""
        return self._http.send(Request("GET", "/channels"))


class Conversations:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def start(self, text: str, *, wait: float | None = None, idempotency_key: str | None = None) -> types.Turn:
        """Start a conversation with a message, and get its first turn.

        :param wait: Seconds to hold the request for an answer, or for an approval to open.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST", "/conversations", body={"text": text, **given({"wait": wait})}, idempotency_key=idempotency_key
            )
        )

    def list(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        platform: Literal["slack", "discord", "telegram", "api"] | None = None,
    ) -> Page[types.Conversation]:
        """List your conversations, newest first. An admin gets everyone’s.

        :param cursor: The `next_cursor` of the page before.
        """
        return self._http.send(
            Request("GET", "/conversations", query={"limit": limit, "cursor": cursor, "platform": platform})
        )

    def get(self, id: str) -> types.Conversation:
        """Get a conversation."""
        return self._http.send(Request("GET", route("/conversations/{}", id)))

    def send_message(
        self, id: str, text: str, *, wait: float | None = None, idempotency_key: str | None = None
    ) -> types.Turn:
        """Send the next message.

        :param wait: Seconds to hold the request for an answer, or for an approval to open.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST",
                route("/conversations/{}/turns", id),
                body={"text": text, **given({"wait": wait})},
                idempotency_key=idempotency_key,
            )
        )

    def turns(self, id: str, *, limit: int | None = None, cursor: str | None = None) -> Page[types.Turn]:
        """List a conversation’s messages with their answers, oldest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return self._http.send(
            Request("GET", route("/conversations/{}/turns", id), query={"limit": limit, "cursor": cursor})
        )

    def turn(self, id: str, number: int, *, wait: float | None = None) -> types.Turn:
        """Get a message, or wait for its answer.

        :param wait: Seconds to hold the request for an answer.
        """
        return self._http.send(Request("GET", route("/conversations/{}/turns/{}", id, number), query={"wait": wait}))


class Drafts:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def start_automation(self, text: str, *, idempotency_key: str | None = None) -> types.Draft:
        """Start the draft of a scheduled automation from a sentence.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(Request("POST", "/drafts", body={"text": text}, idempotency_key=idempotency_key))

    def automation(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        platform: Literal["slack", "discord", "telegram", "api"] | None = None,
        requested_by: str | None = None,
    ) -> Page[types.Draft]:
        """List the pending drafts, newest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return self._http.send(
            Request(
                "GET",
                "/drafts",
                query={"limit": limit, "cursor": cursor, "platform": platform, "requested_by": requested_by},
            )
        )

    def preview_automation(self, id: str) -> types.Draft:
        """Get a draft, with its question or its preview and next firings."""
        return self._http.send(Request("GET", route("/drafts/{}", id)))

    def answer_automation(self, id: str, text: str, *, idempotency_key: str | None = None) -> types.Draft:
        """Answer a draft’s question.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request("POST", route("/drafts/{}/answer", id), body={"text": text}, idempotency_key=idempotency_key)
        )

    def confirm_automation(self, id: str, *, idempotency_key: str | None = None) -> types.Draft:
        """Make an active automation of a draft that is ready.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(Request("POST", route("/drafts/{}/confirm", id), idempotency_key=idempotency_key))

    def cancel_automation(self, id: str, *, idempotency_key: str | None = None) -> types.Draft:
        """Cancel a draft.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(Request("POST", route("/drafts/{}/cancel", id), idempotency_key=idempotency_key))


class Events:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def list(
        self,
        *,
        type: str | None = None,
        run_id: str | None = None,
        goal_id: str | None = None,
        since: str | None = None,
        until: str | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> Page[types.Event]:
        """List events, oldest first.

        :param type: Types joined by commas. `run.*` stands for a family.
        :param since: At or after this time.
        :param until: Before this time.
        :param cursor: The `next_cursor` of the page before.
        """
        return self._http.send(
            Request(
                "GET",
                "/events",
                query={
                    "type": type,
                    "run_id": run_id,
                    "goal_id": goal_id,
                    "since": since,
                    "until": until,
                    "limit": limit,
                    "cursor": cursor,
                },
            )
        )

    def stream(
        self,
        *,
        type: str | None = None,
        run_id: str | None = None,
        goal_id: str | None = None,
        since: str | None = None,
        until: str | None = None,
        cursor: str | None = None,
    ) -> Generator[types.Event]:
        """Follow events from now, or after Last-Event-ID or `cursor`.

        :param type: Types joined by commas. `run.*` stands for a family.
        :param since: At or after this time.
        :param until: Before this time.
        :param cursor: The `next_cursor` of the page before.
        """
        return self._http.stream(
            Request(
                "GET",
                "/events/stream",
                query={
                    "type": type,
                    "run_id": run_id,
                    "goal_id": goal_id,
                    "since": since,
                    "until": until,
                    "cursor": cursor,
                },
            )
        )


class Gate:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def tool_call(
        self,
        tool: str,
        *,
        agent: str | None = None,
        run_id: str | None = None,
        args: dict[str, Any] | None = None,
        wait: float | None = None,
        idempotency_key: str | None = None,
    ) -> types.GateAnswer:
        """Ask whether an outside agent may make a call. An approval answers `allow` once.

        :param agent: What the caller calls itself. It proves nothing.
        :param run_id: The caller’s own name for its session or run.
        :param wait: Seconds to hold the request while people decide.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST",
                "/gate/tool-call",
                body={"tool": tool, **given({"agent": agent, "run_id": run_id, "args": args, "wait": wait})},
                idempotency_key=idempotency_key,
            )
        )


class Goals:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def start(
        self,
        orchestration: str,
        objective: str,
        *,
        input: dict[str, Any] | None = None,
        version: int | None = None,
        idempotency_key: str | None = None,
    ) -> types.Goal:
        """Start a goal from a published orchestration.

        :param input: Each run gets the inputs that its automation declares.
        :param version: Default: the latest published.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST",
                "/goals",
                body={
                    "orchestration": orchestration,
                    "objective": objective,
                    **given({"input": input, "version": version}),
                },
                idempotency_key=idempotency_key,
            )
        )

    def list(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        orchestration: str | None = None,
        status: Literal[
            "active", "waiting", "awaiting_transition", "paused", "completed", "failed", "cancelled", "expired"
        ]
        | None = None,
    ) -> Page[types.Goal]:
        """List goals, newest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return self._http.send(
            Request(
                "GET",
                "/goals",
                query={"limit": limit, "cursor": cursor, "orchestration": orchestration, "status": status},
            )
        )

    def get(self, id: str) -> types.Goal:
        """Get a goal."""
        return self._http.send(Request("GET", route("/goals/{}", id)))

    def graph(self, id: str) -> types.GoalGraph:
        """Get its orchestration, with the state of each node."""
        return self._http.send(Request("GET", route("/goals/{}/graph", id)))

    def state(self, id: str, *, cursor: str | None = None) -> types.GoalProjection:
        """Get its state as of an event.

        :param cursor: An event’s `seq`. Default: now.
        """
        return self._http.send(Request("GET", route("/goals/{}/state", id), query={"cursor": cursor}))

    def budgets(self, id: str) -> types.GoalBudgets:
        """Get its spend, hops and deadline against its limits."""
        return self._http.send(Request("GET", route("/goals/{}/budgets", id)))

    def recovery(self, id: str) -> types.Recovery:
        """List what can be done for it now."""
        return self._http.send(Request("GET", route("/goals/{}/recovery", id)))

    def runs(self, id: str, *, limit: int | None = None, cursor: str | None = None) -> Page[types.GoalRun]:
        """List its runs with their nodes and hops, newest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return self._http.send(Request("GET", route("/goals/{}/runs", id), query={"limit": limit, "cursor": cursor}))

    def handoffs(self, id: str, *, limit: int | None = None, cursor: str | None = None) -> Page[types.Handoff]:
        """List its handoffs, oldest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return self._http.send(
            Request("GET", route("/goals/{}/handoffs", id), query={"limit": limit, "cursor": cursor})
        )

    def artifacts(self, id: str, *, limit: int | None = None, cursor: str | None = None) -> Page[types.GoalArtifact]:
        """List its artifacts, oldest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return self._http.send(
            Request("GET", route("/goals/{}/artifacts", id), query={"limit": limit, "cursor": cursor})
        )

    def waits(
        self,
        id: str,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        run_id: str | None = None,
        status: Literal["waiting", "woken", "rejected", "timed_out", "cancelled"] | None = None,
        kind: Literal["timer", "approval", "webhook", "condition"] | None = None,
        key: str | None = None,
    ) -> Page[types.WaitSummary]:
        """List its waits and those of its runs.

        :param cursor: The `next_cursor` of the page before.
        """
        return self._http.send(
            Request(
                "GET",
                route("/goals/{}/waits", id),
                query={"limit": limit, "cursor": cursor, "run_id": run_id, "status": status, "kind": kind, "key": key},
            )
        )

    def events(
        self,
        id: str,
        *,
        type: str | None = None,
        run_id: str | None = None,
        since: str | None = None,
        until: str | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> Page[types.Event]:
        """List its events and those of its runs, oldest first.

        :param type: Types joined by commas. `run.*` stands for a family.
        :param since: At or after this time.
        :param until: Before this time.
        :param cursor: The `next_cursor` of the page before.
        """
        return self._http.send(
            Request(
                "GET",
                route("/goals/{}/events", id),
                query={
                    "type": type,
                    "run_id": run_id,
                    "since": since,
                    "until": until,
                    "limit": limit,
                    "cursor": cursor,
                },
            )
        )

    def pause(self, id: str, *, reason: str | None = None, idempotency_key: str | None = None) -> types.Goal:
        """Start no more calls or nodes until it is resumed.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST", route("/goals/{}/pause", id), body=given({"reason": reason}), idempotency_key=idempotency_key
            )
        )

    def resume(self, id: str, *, reason: str | None = None, idempotency_key: str | None = None) -> types.Goal:
        """Carry on with a paused goal.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST", route("/goals/{}/resume", id), body=given({"reason": reason}), idempotency_key=idempotency_key
            )
        )

    def cancel(self, id: str, *, reason: str | None = None, idempotency_key: str | None = None) -> types.Goal:
        """End it, with its run, its waits, its handoff and their approvals.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST", route("/goals/{}/cancel", id), body=given({"reason": reason}), idempotency_key=idempotency_key
            )
        )

    def retry(
        self, id: str, *, reason: str | None = None, from_step: str | None = None, idempotency_key: str | None = None
    ) -> types.Goal:
        """Carry on with its run, from the step that stopped it.

        :param from_step: Run this step and the steps that depend on it again, even if they succeeded.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST",
                route("/goals/{}/retry", id),
                body=given({"reason": reason, "from_step": from_step}),
                idempotency_key=idempotency_key,
            )
        )

    def rerun(self, id: str, *, reason: str | None = None, idempotency_key: str | None = None) -> types.Goal:
        """Begin its node afresh. Writes that the last run made will be made again.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST", route("/goals/{}/rerun", id), body=given({"reason": reason}), idempotency_key=idempotency_key
            )
        )

    def emit_handoff(
        self,
        id: str,
        *,
        transition: str | None = None,
        artifact: types.Artifact | None = None,
        source_run_id: str | None = None,
        idempotency_key: str | None = None,
    ) -> types.Handoff:
        """Say which edge a goal in awaiting_transition takes.

        :param transition: Default: the only edge that fits.
        :param artifact: Default: what the node gave.
        :param source_run_id: Refuse unless the goal still stands after this run.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST",
                route("/goals/{}/transitions", id),
                body=given({"transition": transition, "artifact": artifact, "source_run_id": source_run_id}),
                idempotency_key=idempotency_key,
            )
        )

    def complete(
        self,
        id: str,
        *,
        transition: str | None = None,
        artifact: types.Artifact | None = None,
        source_run_id: str | None = None,
        idempotency_key: str | None = None,
    ) -> types.Handoff:
        """Send a goal in awaiting_transition along an edge into a terminal.

        :param transition: Default: the only edge that fits.
        :param artifact: Default: what the node gave.
        :param source_run_id: Refuse unless the goal still stands after this run.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST",
                route("/goals/{}/completion", id),
                body=given({"transition": transition, "artifact": artifact, "source_run_id": source_run_id}),
                idempotency_key=idempotency_key,
            )
        )


class GovernanceReceipts:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def list(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        platform: Literal["slack", "discord", "telegram", "api"] | None = None,
    ) -> Page[types.GovernanceReceipt]:
        """List what was offered, hidden, used and blocked for each message, newest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return self._http.send(
            Request("GET", "/governance-receipts", query={"limit": limit, "cursor": cursor, "platform": platform})
        )


class Grants:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def create(
        self,
        approval_id: str,
        *,
        when: str | None = None,
        scope: Literal["run", "agent", "member", "anyone"] | None = None,
        expires_after: str | None = None,
        max_uses: int | None = None,
        reason: str | None = None,
        idempotency_key: str | None = None,
    ) -> types.Grant:
        """Turn an approval into a standing grant, approving it if it is pending.

        :param approval_id: It gives the tool and the scope. If it is pending, it is approved too.
        :param when: A CEL condition on `args`; \"true\" covers any. Default: only the approval’s own arguments.
        :param scope: Default: `run`, or `agent` if the call names no run.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST",
                "/grants",
                body={
                    "approval_id": approval_id,
                    **given(
                        {
                            "when": when,
                            "scope": scope,
                            "expires_after": expires_after,
                            "max_uses": max_uses,
                            "reason": reason,
                        }
                    ),
                },
                idempotency_key=idempotency_key,
            )
        )

    def list(
        self, *, limit: int | None = None, cursor: str | None = None, all: bool | None = None
    ) -> Page[types.Grant]:
        """List active grants, newest first.

        :param cursor: The `next_cursor` of the page before.
        :param all: Also those that are used up, expired or revoked.
        """
        return self._http.send(Request("GET", "/grants", query={"limit": limit, "cursor": cursor, "all": all}))

    def get(self, id: str) -> types.Grant:
        """Get a grant."""
        return self._http.send(Request("GET", route("/grants/{}", id)))

    def revoke(self, id: str) -> types.Grant:
        """Revoke a grant."""
        return self._http.send(Request("DELETE", route("/grants/{}", id)))


class Imports:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def file(self, name: str, text: str, *, idempotency_key: str | None = None) -> types.ImportResult:
        """Take a file of handoffs, sessions or events, whole and once.

        :param name: The file’s name, for the record.
        :param text: The file’s content: JSON or JSON lines.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request("POST", "/imports", body={"name": name, "text": text}, idempotency_key=idempotency_key)
        )

    def list(self, *, limit: int | None = None, cursor: str | None = None) -> Page[types.Import]:
        """List the files that were imported, newest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return self._http.send(Request("GET", "/imports", query={"limit": limit, "cursor": cursor}))

    def imported_records(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        kind: Literal["handoff", "session", "event"] | None = None,
        id: str | None = None,
        run_id: str | None = None,
    ) -> Page[types.ImportedRecord]:
        """List imported handoffs, sessions and events, in the order of their files.

        :param cursor: The `next_cursor` of the page before.
        """
        return self._http.send(
            Request(
                "GET",
                "/imports/records",
                query={"limit": limit, "cursor": cursor, "kind": kind, "id": id, "run_id": run_id},
            )
        )


class Kb:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def status(self) -> types.KnowledgeStatus:
        """Check that each knowledge base, and the embedding model, can be reached."""
        return self._http.send(Request("GET", "/kb/status"))

    def collections(self) -> Page[types.Collection]:
        """List the collections that you see."""
        return self._http.send(Request("GET", "/kb/collections"))

    def save_collection(
        self, collection: str, *, title: str | None = None, departments: builtins.list[str] | None = None
    ) -> types.Collection:
        """Make a collection, or replace its title and departments.

        :param departments: Only their members and admins see it. Default: all.
        """
        return self._http.send(
            Request(
                "PUT", route("/kb/collections/{}", collection), body=given({"title": title, "departments": departments})
            )
        )

    def delete_collection(self, collection: str) -> types.Collection:
        """Delete a collection and its documents."""
        return self._http.send(Request("DELETE", route("/kb/collections/{}", collection)))

    def documents(
        self, collection: str, *, limit: int | None = None, cursor: str | None = None, folder: str | None = None
    ) -> Page[types.DocumentSummary]:
        """List a collection’s documents, by slug.

        :param cursor: The `next_cursor` of the page before.
        :param folder: Only the documents under it, at any depth.
        """
        return self._http.send(
            Request(
                "GET",
                route("/kb/collections/{}/documents", collection),
                query={"limit": limit, "cursor": cursor, "folder": folder},
            )
        )

    def save_document(
        self,
        collection: str,
        slug: str,
        *,
        text: str | None = None,
        base64: str | None = None,
        format: Literal["markdown", "text", "html", "pdf"] | None = None,
        title: str | None = None,
    ) -> types.DocumentSummary:
        """Upload a document in Markdown, text, HTML or PDF, or replace it.

        :param base64: The file’s bytes, in place of `text`. A PDF needs this.
        :param format: Default: by the slug’s extension, or else markdown.
        :param title: Default: the document’s own, or else one made from its slug.
        """
        return self._http.send(
            Request(
                "PUT",
                route("/kb/collections/{}/documents/{}", collection, slug),
                body=given({"text": text, "base64": base64, "format": format, "title": title}),
            )
        )

    def document(self, collection: str, slug: str) -> types.KbDocument:
        """Read a document’s text.

        :param slug: Each \"/\" in it is sent as %2F.
        """
        return self._http.send(Request("GET", route("/kb/collections/{}/documents/{}", collection, slug)))

    def delete_document(self, collection: str, slug: str) -> types.DocumentSummary:
        """Delete a document.

        :param slug: Each \"/\" in it is sent as %2F.
        """
        return self._http.send(Request("DELETE", route("/kb/collections/{}/documents/{}", collection, slug)))

    def search(
        self,
        query: str,
        *,
        limit: int | None = None,
        collections: builtins.list[str] | None = None,
        idempotency_key: str | None = None,
    ) -> types.FoundPassages:
        """Find passages in the collections that you see.

        :param query: Plain words. Nothing in it is an operator.
        :param limit: Default: 10.
        :param collections: Only these. Default: all that you see.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST",
                "/kb/search",
                body={"query": query, **given({"limit": limit, "collections": collections})},
                idempotency_key=idempotency_key,
            )
        )

    def ask(
        self,
        question: str,
        *,
        bases: builtins.list[str] | None = None,
        collections: builtins.list[str] | None = None,
        idempotency_key: str | None = None,
    ) -> types.GroundedReply:
        """Answer a question with sentences of whole documents, or refuse.

        :param bases: `kb` and names under `knowledge.servers`. Default: `kb`.
        :param collections: Only these. Default: all that you see.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST",
                "/kb/ask",
                body={"question": question, **given({"bases": bases, "collections": collections})},
                idempotency_key=idempotency_key,
            )
        )


class McpLogins:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def list(self) -> Page[types.McpLogin]:
        """List the MCP servers that can take an OAuth login, and how each stands."""
        return self._http.send(Request("GET", "/mcp-logins"))

    def start(self, server: str, redirect_uri: str, *, idempotency_key: str | None = None) -> types.StartedMcpLogin:
        """Start a login to an MCP server, and get the link for a person to open.

        :param redirect_uri: Where the browser is sent afterwards. The caller listens there.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST",
                route("/mcp-logins/{}", server),
                body={"redirect_uri": redirect_uri},
                idempotency_key=idempotency_key,
            )
        )

    def end(self, server: str) -> types.McpLogin:
        """Forget an MCP server’s tokens, and ask their issuer to revoke them."""
        return self._http.send(Request("DELETE", route("/mcp-logins/{}", server)))

    def finish(self, server: str, callback_url: str, *, idempotency_key: str | None = None) -> types.McpLogin:
        """Finish your login with the address that the browser was sent to.

        :param callback_url: The whole address that the browser was sent to.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST",
                route("/mcp-logins/{}/finish", server),
                body={"callback_url": callback_url},
                idempotency_key=idempotency_key,
            )
        )


class Memory:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def add_note(
        self,
        text: str,
        *,
        title: str | None = None,
        scope: str | None = None,
        origin: str | None = None,
        idempotency_key: str | None = None,
    ) -> types.Note:
        """Keep a note in one of your scopes.

        :param scope: `private` (the default), `department:NAME` or `tenant`.
        :param origin: Where it came from, such as a conversation’s id. Lists filter by it.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST",
                "/memory/notes",
                body={"text": text, **given({"title": title, "scope": scope, "origin": origin})},
                idempotency_key=idempotency_key,
            )
        )

    def notes(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        scope: str | None = None,
        origin: str | None = None,
    ) -> Page[types.Note]:
        """List the notes in your scopes, newest first.

        :param cursor: The `next_cursor` of the page before.
        :param scope: `private` (shown as `member:NAME`), `department:NAME` or `tenant`.
        """
        return self._http.send(
            Request("GET", "/memory/notes", query={"limit": limit, "cursor": cursor, "scope": scope, "origin": origin})
        )

    def note(self, id: str) -> types.Note:
        """Read a note."""
        return self._http.send(Request("GET", route("/memory/notes/{}", id)))

    def forget_note(self, id: str) -> types.Note:
        """Delete a note."""
        return self._http.send(Request("DELETE", route("/memory/notes/{}", id)))

    def search(
        self,
        query: str,
        *,
        limit: int | None = None,
        scopes: builtins.list[str] | None = None,
        idempotency_key: str | None = None,
    ) -> types.FoundNotes:
        """Search the notes in your scopes.

        :param query: Plain words. Nothing in it is an operator.
        :param limit: Default: 10.
        :param scopes: Only these of your scopes. Default: all of them.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST",
                "/memory/search",
                body={"query": query, **given({"limit": limit, "scopes": scopes})},
                idempotency_key=idempotency_key,
            )
        )

    def consolidate(
        self,
        text: str,
        source_ids: builtins.list[str],
        *,
        title: str | None = None,
        origin: str | None = None,
        idempotency_key: str | None = None,
    ) -> types.Note:
        """Replace notes of one scope with their summary.

        :param origin: Where it came from, such as a conversation’s id. Lists filter by it.
        :param source_ids: Notes of one scope, which the summary keeps.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST",
                "/memory/consolidate",
                body={"text": text, "source_ids": source_ids, **given({"title": title, "origin": origin})},
                idempotency_key=idempotency_key,
            )
        )


class Orchestrations:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def save(
        self, name: str, definition: types.Orchestration | Mapping[str, Any] | str, *, if_match: int | None = None
    ) -> types.SavedOrchestration:
        """Save the draft, valid or not, and say what is wrong with it.

        :param definition: A dict, or the text of a YAML or JSON file.
        :param if_match: The revision that you last saw, or 0 for none. If it has changed since, the answer is 412.
        """
        return self._http.send(Request("PUT", route("/orchestrations/{}", name), body=definition, if_match=if_match))

    def get(self, name: str) -> types.OrchestrationDraft:
        """Get an orchestration with its draft."""
        return self._http.send(Request("GET", route("/orchestrations/{}", name)))

    def list(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        status: Literal["draft", "published", "archived"] | None = None,
    ) -> Page[types.OrchestrationSummary]:
        """List orchestrations by name."""
        return self._http.send(
            Request("GET", "/orchestrations", query={"limit": limit, "cursor": cursor, "status": status})
        )

    def check(
        self, definition: types.Orchestration | Mapping[str, Any] | str, *, idempotency_key: str | None = None
    ) -> types.Validation:
        """Check an orchestration without saving it.

        :param definition: A dict, or the text of a YAML or JSON file.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request("POST", "/orchestration-checks", body=definition, idempotency_key=idempotency_key)
        )

    def validate(self, name: str, *, idempotency_key: str | None = None) -> types.Validation:
        """Say what stops the draft from being published.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request("POST", route("/orchestrations/{}/validate", name), idempotency_key=idempotency_key)
        )

    def publish(
        self, name: str, *, idempotency_key: str | None = None, if_match: int | None = None
    ) -> types.OrchestrationVersion:
        """Make the draft a version that never changes.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        :param if_match: The revision that you last saw, or 0 for none. If it has changed since, the answer is 412.
        """
        return self._http.send(
            Request(
                "POST", route("/orchestrations/{}/publish", name), idempotency_key=idempotency_key, if_match=if_match
            )
        )

    def dry_run(
        self,
        name: str,
        from_: str,
        *,
        transition: str | None = None,
        artifact: types.Artifact | None = None,
        version: int | None = None,
        idempotency_key: str | None = None,
    ) -> types.DryRun:
        """Say what a transition would do, and change nothing.

        :param transition: Default: the node’s only edge.
        :param version: Default: the draft.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST",
                route("/orchestrations/{}/dry-run", name),
                body={"from": from_, **given({"transition": transition, "artifact": artifact, "version": version})},
                idempotency_key=idempotency_key,
            )
        )

    def archive(
        self, name: str, *, idempotency_key: str | None = None, if_match: int | None = None
    ) -> types.OrchestrationDraft:
        """Refuse edits and new goals. Running goals carry on.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        :param if_match: The revision that you last saw, or 0 for none. If it has changed since, the answer is 412.
        """
        return self._http.send(
            Request(
                "POST", route("/orchestrations/{}/archive", name), idempotency_key=idempotency_key, if_match=if_match
            )
        )

    def restore(
        self, name: str, *, idempotency_key: str | None = None, if_match: int | None = None
    ) -> types.OrchestrationDraft:
        """Undo archiving.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        :param if_match: The revision that you last saw, or 0 for none. If it has changed since, the answer is 412.
        """
        return self._http.send(
            Request(
                "POST", route("/orchestrations/{}/restore", name), idempotency_key=idempotency_key, if_match=if_match
            )
        )

    def refresh_references(
        self, name: str, *, idempotency_key: str | None = None, if_match: int | None = None
    ) -> types.OrchestrationDraft:
        """Pin the draft to the latest version of each automation.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        :param if_match: The revision that you last saw, or 0 for none. If it has changed since, the answer is 412.
        """
        return self._http.send(
            Request(
                "POST",
                route("/orchestrations/{}/refresh-references", name),
                idempotency_key=idempotency_key,
                if_match=if_match,
            )
        )

    def stale_references(self, name: str, *, version: int | None = None) -> types.ReferenceReport:
        """Compare each pin with its automation’s latest version.

        :param version: Default: the draft.
        """
        return self._http.send(
            Request("GET", route("/orchestrations/{}/stale-references", name), query={"version": version})
        )

    def versions(
        self, name: str, *, limit: int | None = None, cursor: str | None = None
    ) -> Page[types.OrchestrationVersionSummary]:
        """List published versions, newest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return self._http.send(
            Request("GET", route("/orchestrations/{}/versions", name), query={"limit": limit, "cursor": cursor})
        )

    def version(self, name: str, version: int) -> types.OrchestrationVersion:
        """Get a published version."""
        return self._http.send(Request("GET", route("/orchestrations/{}/versions/{}", name, version)))

    def compare(self, name: str, *, from_: int | None = None, to: int | None = None) -> types.OrchestrationComparison:
        """List what differs between two versions, or a version and the draft.

        :param from_: Default: the latest version.
        :param to: Default: the draft.
        """
        return self._http.send(
            Request("GET", route("/orchestrations/{}/compare", name), query={"from": from_, "to": to})
        )


class Planner:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def start_session(self, text: str, *, idempotency_key: str | None = None) -> types.PlannerSession:
        """Have a model draft an automation. The session is `planning` until it has questions or a draft.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request("POST", "/planner/sessions", body={"text": text}, idempotency_key=idempotency_key)
        )

    def sessions(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        status: Literal["planning", "clarifying", "ready", "failed", "applied", "cancelled"] | None = None,
    ) -> Page[types.PlannerSession]:
        """List planner sessions, newest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return self._http.send(
            Request("GET", "/planner/sessions", query={"limit": limit, "cursor": cursor, "status": status})
        )

    def session(self, id: str) -> types.PlannerSession:
        """Get a planner session for review."""
        return self._http.send(Request("GET", route("/planner/sessions/{}", id)))

    def answer_session(self, id: str, text: str, *, idempotency_key: str | None = None) -> types.PlannerSession:
        """Answer the planner’s questions, or ask for a change.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST", route("/planner/sessions/{}/answer", id), body={"text": text}, idempotency_key=idempotency_key
            )
        )

    def apply_session(
        self, id: str, *, revision: int | None = None, name: str | None = None, idempotency_key: str | None = None
    ) -> types.PlannerSession:
        """Save a valid draft as a new automation, whose triggers then start.

        :param revision: The revision that you reviewed. If there is a later one, the answer is 409.
        :param name: Default: the name in the draft.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST",
                route("/planner/sessions/{}/apply", id),
                body=given({"revision": revision, "name": name}),
                idempotency_key=idempotency_key,
            )
        )

    def cancel_session(self, id: str, *, idempotency_key: str | None = None) -> types.PlannerSession:
        """Cancel a planner session, and withdraw its approval.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request("POST", route("/planner/sessions/{}/cancel", id), idempotency_key=idempotency_key)
        )


class Policy:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def explain(
        self,
        tool: str,
        *,
        args: dict[str, Any] | None = None,
        source: Literal["step", "tool_gate", "gateway"] | None = None,
        member: str | None = None,
        automation: str | None = None,
        step: str | None = None,
        agent: str | None = None,
        run_id: str | None = None,
        idempotency_key: str | None = None,
    ) -> types.Explanation:
        """Say what a call would get, and why. Nothing is called, asked or spent.

        :param args: Without them, conditions are listed and not evaluated.
        :param source: Default: `tool_gate` for an agent or a tool that no step can call, else `step`.
        :param member: Who makes the call. Default: you.
        :param step: With `automation`: what this saved step asks for is counted too.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST",
                "/policy/explain",
                body={
                    "tool": tool,
                    **given(
                        {
                            "args": args,
                            "source": source,
                            "member": member,
                            "automation": automation,
                            "step": step,
                            "agent": agent,
                            "run_id": run_id,
                        }
                    ),
                },
                idempotency_key=idempotency_key,
            )
        )


class Receipts:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def list(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        run_id: str | None = None,
        order: Literal["oldest", "newest"] | None = None,
    ) -> Page[types.Receipt]:
        """List receipts.

        :param cursor: The `next_cursor` of the page before.
        :param order: Which come first. Default: oldest.
        """
        return self._http.send(
            Request("GET", "/receipts", query={"limit": limit, "cursor": cursor, "run_id": run_id, "order": order})
        )

    def export(self) -> bytes:
        """Export every receipt as JSON lines, with a signed trailer."""
        return self._http.send(Request("GET", "/receipts/export", is_json=False))

    def verify(self) -> types.VerifyReceiptsAnswer1 | types.VerifyReceiptsAnswer2:
        """Check every hash, link and signature of the stored chain."""
        return self._http.send(Request("GET", "/receipts/verification"))

    def keys(self) -> Page[types.ListReceiptKeysAnswerItem]:
        """List the public keys that verify receipts."""
        return self._http.send(Request("GET", "/receipts/keys"))


class Runs:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def start(
        self,
        name: str,
        *,
        input: dict[str, Any] | None = None,
        version: int | None = None,
        idempotency_key: str | None = None,
    ) -> types.Run:
        """Start a run.

        :param version: Default: the latest.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST",
                route("/automations/{}/runs", name),
                body=given({"input": input, "version": version}),
                idempotency_key=idempotency_key,
            )
        )

    def list(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        automation: str | None = None,
        status: Literal["running", "waiting", "paused", "succeeded", "failed", "rejected", "expired", "cancelled"]
        | None = None,
        goal_id: str | None = None,
    ) -> Page[types.RunSummary]:
        """List runs, newest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return self._http.send(
            Request(
                "GET",
                "/runs",
                query={
                    "limit": limit,
                    "cursor": cursor,
                    "automation": automation,
                    "status": status,
                    "goal_id": goal_id,
                },
            )
        )

    def get(self, id: str, *, result_of: str | None = None) -> types.Run:
        """Get a run with its steps.

        :param result_of: A step whose result is included however large the others are.
        """
        return self._http.send(Request("GET", route("/runs/{}", id), query={"result_of": result_of}))

    def items(
        self, id: str, step_id: str, *, limit: int | None = None, cursor: str | None = None
    ) -> Page[types.RunItem]:
        """List the items of a for_each step.

        :param cursor: The `next_cursor` of the page before.
        """
        return self._http.send(
            Request("GET", route("/runs/{}/steps/{}/items", id, step_id), query={"limit": limit, "cursor": cursor})
        )

    def transcript(
        self, id: str, step_id: str, *, limit: int | None = None, cursor: str | None = None, item: int | None = None
    ) -> Page[types.TranscriptEntry]:
        """List what an agent was told, what it said and what it called.

        :param cursor: The `next_cursor` of the page before.
        :param item: Its index in a `for_each`.
        """
        return self._http.send(
            Request(
                "GET",
                route("/runs/{}/steps/{}/transcript", id, step_id),
                query={"limit": limit, "cursor": cursor, "item": item},
            )
        )

    def retry(
        self,
        id: str,
        *,
        version: Literal["latest"] | None = None,
        from_step: str | None = None,
        idempotency_key: str | None = None,
    ) -> types.Run:
        """Continue a failed, rejected or expired run. No write that may have taken effect is repeated unasked.

        :param version: Continue on the latest version. Default: the run’s own.
        :param from_step: Run this step and the steps that depend on it again, even if they succeeded.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request(
                "POST",
                route("/runs/{}/retry", id),
                body=given({"version": version, "from_step": from_step}),
                idempotency_key=idempotency_key,
            )
        )

    def pause(self, id: str, *, idempotency_key: str | None = None) -> types.Run:
        """Start no more calls until the run is resumed.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(Request("POST", route("/runs/{}/pause", id), idempotency_key=idempotency_key))

    def resume(self, id: str, *, idempotency_key: str | None = None) -> types.Run:
        """Carry on with a paused run.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(Request("POST", route("/runs/{}/resume", id), idempotency_key=idempotency_key))

    def cancel(self, id: str, *, idempotency_key: str | None = None) -> types.Run:
        """End a run and withdraw its approvals. A write that is under way finishes.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(Request("POST", route("/runs/{}/cancel", id), idempotency_key=idempotency_key))


class Sealing:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def get(self) -> types.SealingStatus:
        """Say whether the store is sealed, with which keys, and how far a rotation has come."""
        return self._http.send(Request("GET", "/sealing"))

    def rotate_data_key(self, *, idempotency_key: str | None = None) -> types.SealingStatus:
        """Begin to reseal everything with a new data key, unless that is under way.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(Request("POST", "/sealing/rotate", idempotency_key=idempotency_key))

    def rewrap_data_keys(self, *, idempotency_key: str | None = None) -> types.SealingStatus:
        """Wrap the data keys with the config’s master key.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(Request("POST", "/sealing/rewrap", idempotency_key=idempotency_key))


class Sessions:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def list(self, *, limit: int | None = None, cursor: str | None = None) -> Page[types.Session]:
        """List your open sessions and unspent links. An admin sees everyone’s.

        :param cursor: The `next_cursor` of the page before.
        """
        return self._http.send(Request("GET", "/sessions", query={"limit": limit, "cursor": cursor}))

    def end(self, id: str) -> types.Session:
        """End a session, or withdraw its link."""
        return self._http.send(Request("DELETE", route("/sessions/{}", id)))


class SignInLinks:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def create(self, *, member: str | None = None, idempotency_key: str | None = None) -> types.SignInLink:
        """Make a single-use link that signs a member in to the control panel.

        :param member: Default: yourself. Only an admin may name another.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request("POST", "/sign-in-links", body=given({"member": member}), idempotency_key=idempotency_key)
        )


class Storage:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def suspended_items(self) -> Page[types.SuspendedItem]:
        """List the tokens, sessions, links, grants, triggers and MCP logins that a restore has suspended."""
        return self._http.send(Request("GET", "/storage/suspended"))

    def confirm_suspended_items(
        self, *, ids: builtins.list[str] | None = None, all: bool | None = None, idempotency_key: str | None = None
    ) -> Page[types.SuspendedItem]:
        """Put suspended items back in force, and list them.

        :param ids: The items to confirm.
        :param all: Instead of `ids`: every item that is still suspended.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request("POST", "/storage/confirm", body=given({"ids": ids, "all": all}), idempotency_key=idempotency_key)
        )

    def sweep(self, *, idempotency_key: str | None = None) -> types.Sweep:
        """Remove now what retention no longer keeps.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(Request("POST", "/storage/sweep", idempotency_key=idempotency_key))


class Tokens:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def create(self, member: str, *, idempotency_key: str | None = None) -> types.CreateTokenAnswer:
        """Make a token for a member. Only its hash is stored.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(Request("POST", "/tokens", body={"member": member}, idempotency_key=idempotency_key))

    def list(self, *, limit: int | None = None, cursor: str | None = None) -> Page[types.Token]:
        """List tokens.

        :param cursor: The `next_cursor` of the page before.
        """
        return self._http.send(Request("GET", "/tokens", query={"limit": limit, "cursor": cursor}))

    def revoke(self, id: str) -> types.Token:
        """Revoke a token."""
        return self._http.send(Request("DELETE", route("/tokens/{}", id)))


class Tools:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def list(self) -> types.ListToolsAnswer:
        """List each tool with its class, and why."""
        return self._http.send(Request("GET", "/tools"))


class Triggers:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def list(
        self, *, limit: int | None = None, cursor: str | None = None, automation: str | None = None
    ) -> Page[types.SavedTrigger]:
        """List triggers, with what each did last and its next firings."""
        return self._http.send(
            Request("GET", "/triggers", query={"limit": limit, "cursor": cursor, "automation": automation})
        )

    def preview(
        self,
        *,
        cron: str | None = None,
        timezone: str | None = None,
        every: str | None = None,
        after: str | None = None,
        count: int | None = None,
    ) -> types.Preview:
        """Say when a cron or an interval would fire.

        :param cron: Five fields, six with seconds first, or a name such as @daily. L and # work too.
        :param timezone: With `cron`: an IANA name. Default: UTC.
        :param every: An interval in whole seconds, counted from 1970 in UTC: 15m fires on the quarter hours.
        :param after: Default: now.
        """
        return self._http.send(
            Request(
                "GET",
                "/triggers/preview",
                query={"cron": cron, "timezone": timezone, "every": every, "after": after, "count": count},
            )
        )

    def pause(self, name: str, id: str, *, idempotency_key: str | None = None) -> types.SavedTrigger:
        """Start no runs from a trigger until it is resumed.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request("POST", route("/automations/{}/triggers/{}/pause", name, id), idempotency_key=idempotency_key)
        )

    def resume(self, name: str, id: str, *, idempotency_key: str | None = None) -> types.SavedTrigger:
        """Let a paused trigger fire again, from now on.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request("POST", route("/automations/{}/triggers/{}/resume", name, id), idempotency_key=idempotency_key)
        )


class Waits:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def list(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        run_id: str | None = None,
        goal_id: str | None = None,
        status: Literal["waiting", "woken", "rejected", "timed_out", "cancelled"] | None = None,
        kind: Literal["timer", "approval", "webhook", "condition"] | None = None,
        key: str | None = None,
    ) -> Page[types.WaitSummary]:
        """List the waits of runs and goals, newest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return self._http.send(
            Request(
                "GET",
                "/waits",
                query={
                    "limit": limit,
                    "cursor": cursor,
                    "run_id": run_id,
                    "goal_id": goal_id,
                    "status": status,
                    "kind": kind,
                    "key": key,
                },
            )
        )

    def get(self, id: str) -> types.Wait:
        """Get a wait with its result."""
        return self._http.send(Request("GET", route("/waits/{}", id)))

    def resolve(self, id: str, *, payload: Any = OMIT, idempotency_key: str | None = None) -> types.Wait:
        """Say that a condition holds, or end a timer or a webhook wait early. It never decides an approval.

        :param payload: A condition’s payload, or what stands in for a delivery’s body.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return self._http.send(
            Request("POST", route("/waits/{}/resolve", id), body={"payload": payload}, idempotency_key=idempotency_key)
        )


class Api:
    def __init__(self, http: Transport) -> None:
        self._http = http
        self.approvals = Approvals(http)
        self.automations = Automations(http)
        self.channels = Channels(http)
        self.conversations = Conversations(http)
        self.drafts = Drafts(http)
        self.events = Events(http)
        self.gate = Gate(http)
        self.goals = Goals(http)
        self.governance_receipts = GovernanceReceipts(http)
        self.grants = Grants(http)
        self.imports = Imports(http)
        self.kb = Kb(http)
        self.mcp_logins = McpLogins(http)
        self.memory = Memory(http)
        self.orchestrations = Orchestrations(http)
        self.planner = Planner(http)
        self.policy = Policy(http)
        self.receipts = Receipts(http)
        self.runs = Runs(http)
        self.sealing = Sealing(http)
        self.sessions = Sessions(http)
        self.sign_in_links = SignInLinks(http)
        self.storage = Storage(http)
        self.tokens = Tokens(http)
        self.tools = Tools(http)
        self.triggers = Triggers(http)
        self.waits = Waits(http)

    def abilities(self) -> types.GetAbilitiesAnswer:
        """Say what this member may do."""
        return self._http.send(Request("GET", "/me/abilities"))

    def me(self) -> types.Identity:
        """Say whose token this is."""
        return self._http.send(Request("GET", "/me"))


class AsyncApprovals:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def pending(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        source: str | None = None,
        run_id: str | None = None,
        goal_id: str | None = None,
        org_id: str | None = None,
        workspace_id: str | None = None,
        mine: bool | None = None,
    ) -> Page[types.Approval]:
        """List pending approvals, newest first.

        :param cursor: The `next_cursor` of the page before.
        :param mine: Only those that wait for my vote, or were escalated to me.
        """
        return await self._http.send(
            Request(
                "GET",
                "/approvals/pending",
                query={
                    "limit": limit,
                    "cursor": cursor,
                    "source": source,
                    "run_id": run_id,
                    "goal_id": goal_id,
                    "org_id": org_id,
                    "workspace_id": workspace_id,
                    "mine": mine,
                },
            )
        )

    async def get(self, id: str) -> types.Approval:
        """Get an approval."""
        return await self._http.send(Request("GET", route("/approvals/{}", id)))

    async def decide(
        self,
        id: str,
        decision: Literal["approve", "reject", "rework"],
        *,
        reason: str | None | Omit = OMIT,
        args: dict[str, Any] | None = None,
        choice: str | None = None,
        value: Any = OMIT,
        idempotency_key: str | None = None,
    ) -> types.Approval:
        """Approve, edit, reject or send back. An edit answers with the approval that replaces this one.

        :param reason: Required for rework, where it is the feedback, and for a question, where it is the answer.
        :param args: With approve: the whole arguments to run instead.
        :param value: What goes with the choice, such as the step’s result with `mark_done`.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST",
                route("/approvals/{}/decision", id),
                body={
                    "decision": decision,
                    "reason": reason,
                    "value": value,
                    **given({"args": args, "choice": choice}),
                },
                idempotency_key=idempotency_key,
            )
        )

    async def decide_many(
        self,
        decision: Literal["approve", "reject", "rework"],
        ids: builtins.list[str],
        *,
        reason: str | None | Omit = OMIT,
        choice: str | None = None,
        idempotency_key: str | None = None,
    ) -> Page[types.DecideManyAnswerItem]:
        """Decide the approvals named, with a result for each.

        :param reason: Required for rework, where it is the feedback, and for a question, where it is the answer.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST",
                "/approvals/decisions",
                body={"decision": decision, "reason": reason, "ids": ids, **given({"choice": choice})},
                idempotency_key=idempotency_key,
            )
        )

    async def request(
        self,
        title: str,
        args: dict[str, Any],
        *,
        summary: str | None = None,
        tool: str | None = None,
        risk: Literal["low", "normal", "high"] | None = None,
        approval: types.ApprovalRequestApproval | None = None,
        agent: str | None = None,
        run_id: str | None = None,
        callback: types.ApprovalRequestCallback1 | types.ApprovalRequestCallback2 | None = None,
        idempotency_key: str | None = None,
    ) -> types.Approval:
        """Ask people for a decision, on behalf of code that runs elsewhere.

        :param args: Exactly what is to be approved.
        :param tool: The name by which `tools` rules and chat routes know it. Default: `external`.
        :param run_id: Your own name for the work that asks.
        :param callback: Told once it is settled.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST",
                "/approvals",
                body={
                    "title": title,
                    "args": args,
                    **given(
                        {
                            "summary": summary,
                            "tool": tool,
                            "risk": risk,
                            "approval": approval,
                            "agent": agent,
                            "run_id": run_id,
                            "callback": callback,
                        }
                    ),
                },
                idempotency_key=idempotency_key,
            )
        )

    async def withdraw(
        self, id: str, *, reason: str | None = None, idempotency_key: str | None = None
    ) -> types.Approval:
        """Take back a pending approval that was made with POST /approvals.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST",
                route("/approvals/{}/withdraw", id),
                body=given({"reason": reason}),
                idempotency_key=idempotency_key,
            )
        )


class AsyncAutomations:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def save(
        self, name: str, definition: types.Automation | Mapping[str, Any] | str
    ) -> types.SaveAutomationAnswer:
        """Save an automation as a new version.

        :param definition: A dict, or the text of a YAML or JSON file.
        """
        return await self._http.send(Request("PUT", route("/automations/{}", name), body=definition))

    async def get(self, name: str, *, version: int | None = None) -> types.AutomationVersion:
        """Get a version of an automation.

        :param version: Default: the latest.
        """
        return await self._http.send(Request("GET", route("/automations/{}", name), query={"version": version}))

    async def list(self, *, limit: int | None = None, cursor: str | None = None) -> Page[types.AutomationSummary]:
        """List the latest version of each automation."""
        return await self._http.send(Request("GET", "/automations", query={"limit": limit, "cursor": cursor}))

    async def plan(
        self, definition: types.Automation | Mapping[str, Any] | str, *, idempotency_key: str | None = None
    ) -> types.Plan:
        """Check an automation without saving it, and say which steps will ask.

        :param definition: A dict, or the text of a YAML or JSON file.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(Request("POST", "/plans", body=definition, idempotency_key=idempotency_key))


class AsyncChannels:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def list(self) -> Page[types.ChannelStatus]:
        """List the configured channels, with their status and bounds."""
        return await self._http.send(Request("GET", "/channels"))


class AsyncConversations:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def start(self, text: str, *, wait: float | None = None, idempotency_key: str | None = None) -> types.Turn:
        """Start a conversation with a message, and get its first turn.

        :param wait: Seconds to hold the request for an answer, or for an approval to open.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST", "/conversations", body={"text": text, **given({"wait": wait})}, idempotency_key=idempotency_key
            )
        )

    async def list(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        platform: Literal["slack", "discord", "telegram", "api"] | None = None,
    ) -> Page[types.Conversation]:
        """List your conversations, newest first. An admin gets everyone’s.

        :param cursor: The `next_cursor` of the page before.
        """
        return await self._http.send(
            Request("GET", "/conversations", query={"limit": limit, "cursor": cursor, "platform": platform})
        )

    async def get(self, id: str) -> types.Conversation:
        """Get a conversation."""
        return await self._http.send(Request("GET", route("/conversations/{}", id)))

    async def send_message(
        self, id: str, text: str, *, wait: float | None = None, idempotency_key: str | None = None
    ) -> types.Turn:
        """Send the next message.

        :param wait: Seconds to hold the request for an answer, or for an approval to open.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST",
                route("/conversations/{}/turns", id),
                body={"text": text, **given({"wait": wait})},
                idempotency_key=idempotency_key,
            )
        )

    async def turns(self, id: str, *, limit: int | None = None, cursor: str | None = None) -> Page[types.Turn]:
        """List a conversation’s messages with their answers, oldest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return await self._http.send(
            Request("GET", route("/conversations/{}/turns", id), query={"limit": limit, "cursor": cursor})
        )

    async def turn(self, id: str, number: int, *, wait: float | None = None) -> types.Turn:
        """Get a message, or wait for its answer.

        :param wait: Seconds to hold the request for an answer.
        """
        return await self._http.send(
            Request("GET", route("/conversations/{}/turns/{}", id, number), query={"wait": wait})
        )


class AsyncDrafts:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def start_automation(self, text: str, *, idempotency_key: str | None = None) -> types.Draft:
        """Start the draft of a scheduled automation from a sentence.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(Request("POST", "/drafts", body={"text": text}, idempotency_key=idempotency_key))

    async def automation(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        platform: Literal["slack", "discord", "telegram", "api"] | None = None,
        requested_by: str | None = None,
    ) -> Page[types.Draft]:
        """List the pending drafts, newest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return await self._http.send(
            Request(
                "GET",
                "/drafts",
                query={"limit": limit, "cursor": cursor, "platform": platform, "requested_by": requested_by},
            )
        )

    async def preview_automation(self, id: str) -> types.Draft:
        """Get a draft, with its question or its preview and next firings."""
        return await self._http.send(Request("GET", route("/drafts/{}", id)))

    async def answer_automation(self, id: str, text: str, *, idempotency_key: str | None = None) -> types.Draft:
        """Answer a draft’s question.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request("POST", route("/drafts/{}/answer", id), body={"text": text}, idempotency_key=idempotency_key)
        )

    async def confirm_automation(self, id: str, *, idempotency_key: str | None = None) -> types.Draft:
        """Make an active automation of a draft that is ready.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(Request("POST", route("/drafts/{}/confirm", id), idempotency_key=idempotency_key))

    async def cancel_automation(self, id: str, *, idempotency_key: str | None = None) -> types.Draft:
        """Cancel a draft.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(Request("POST", route("/drafts/{}/cancel", id), idempotency_key=idempotency_key))


class AsyncEvents:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def list(
        self,
        *,
        type: str | None = None,
        run_id: str | None = None,
        goal_id: str | None = None,
        since: str | None = None,
        until: str | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> Page[types.Event]:
        """List events, oldest first.

        :param type: Types joined by commas. `run.*` stands for a family.
        :param since: At or after this time.
        :param until: Before this time.
        :param cursor: The `next_cursor` of the page before.
        """
        return await self._http.send(
            Request(
                "GET",
                "/events",
                query={
                    "type": type,
                    "run_id": run_id,
                    "goal_id": goal_id,
                    "since": since,
                    "until": until,
                    "limit": limit,
                    "cursor": cursor,
                },
            )
        )

    def stream(
        self,
        *,
        type: str | None = None,
        run_id: str | None = None,
        goal_id: str | None = None,
        since: str | None = None,
        until: str | None = None,
        cursor: str | None = None,
    ) -> AsyncGenerator[types.Event]:
        """Follow events from now, or after Last-Event-ID or `cursor`.

        :param type: Types joined by commas. `run.*` stands for a family.
        :param since: At or after this time.
        :param until: Before this time.
        :param cursor: The `next_cursor` of the page before.
        """
        return self._http.stream(
            Request(
                "GET",
                "/events/stream",
                query={
                    "type": type,
                    "run_id": run_id,
                    "goal_id": goal_id,
                    "since": since,
                    "until": until,
                    "cursor": cursor,
                },
            )
        )


class AsyncGate:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def tool_call(
        self,
        tool: str,
        *,
        agent: str | None = None,
        run_id: str | None = None,
        args: dict[str, Any] | None = None,
        wait: float | None = None,
        idempotency_key: str | None = None,
    ) -> types.GateAnswer:
        """Ask whether an outside agent may make a call. An approval answers `allow` once.

        :param agent: What the caller calls itself. It proves nothing.
        :param run_id: The caller’s own name for its session or run.
        :param wait: Seconds to hold the request while people decide.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST",
                "/gate/tool-call",
                body={"tool": tool, **given({"agent": agent, "run_id": run_id, "args": args, "wait": wait})},
                idempotency_key=idempotency_key,
            )
        )


class AsyncGoals:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def start(
        self,
        orchestration: str,
        objective: str,
        *,
        input: dict[str, Any] | None = None,
        version: int | None = None,
        idempotency_key: str | None = None,
    ) -> types.Goal:
        """Start a goal from a published orchestration.

        :param input: Each run gets the inputs that its automation declares.
        :param version: Default: the latest published.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST",
                "/goals",
                body={
                    "orchestration": orchestration,
                    "objective": objective,
                    **given({"input": input, "version": version}),
                },
                idempotency_key=idempotency_key,
            )
        )

    async def list(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        orchestration: str | None = None,
        status: Literal[
            "active", "waiting", "awaiting_transition", "paused", "completed", "failed", "cancelled", "expired"
        ]
        | None = None,
    ) -> Page[types.Goal]:
        """List goals, newest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return await self._http.send(
            Request(
                "GET",
                "/goals",
                query={"limit": limit, "cursor": cursor, "orchestration": orchestration, "status": status},
            )
        )

    async def get(self, id: str) -> types.Goal:
        """Get a goal."""
        return await self._http.send(Request("GET", route("/goals/{}", id)))

    async def graph(self, id: str) -> types.GoalGraph:
        """Get its orchestration, with the state of each node."""
        return await self._http.send(Request("GET", route("/goals/{}/graph", id)))

    async def state(self, id: str, *, cursor: str | None = None) -> types.GoalProjection:
        """Get its state as of an event.

        :param cursor: An event’s `seq`. Default: now.
        """
        return await self._http.send(Request("GET", route("/goals/{}/state", id), query={"cursor": cursor}))

    async def budgets(self, id: str) -> types.GoalBudgets:
        """Get its spend, hops and deadline against its limits."""
        return await self._http.send(Request("GET", route("/goals/{}/budgets", id)))

    async def recovery(self, id: str) -> types.Recovery:
        """List what can be done for it now."""
        return await self._http.send(Request("GET", route("/goals/{}/recovery", id)))

    async def runs(self, id: str, *, limit: int | None = None, cursor: str | None = None) -> Page[types.GoalRun]:
        """List its runs with their nodes and hops, newest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return await self._http.send(
            Request("GET", route("/goals/{}/runs", id), query={"limit": limit, "cursor": cursor})
        )

    async def handoffs(self, id: str, *, limit: int | None = None, cursor: str | None = None) -> Page[types.Handoff]:
        """List its handoffs, oldest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return await self._http.send(
            Request("GET", route("/goals/{}/handoffs", id), query={"limit": limit, "cursor": cursor})
        )

    async def artifacts(
        self, id: str, *, limit: int | None = None, cursor: str | None = None
    ) -> Page[types.GoalArtifact]:
        """List its artifacts, oldest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return await self._http.send(
            Request("GET", route("/goals/{}/artifacts", id), query={"limit": limit, "cursor": cursor})
        )

    async def waits(
        self,
        id: str,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        run_id: str | None = None,
        status: Literal["waiting", "woken", "rejected", "timed_out", "cancelled"] | None = None,
        kind: Literal["timer", "approval", "webhook", "condition"] | None = None,
        key: str | None = None,
    ) -> Page[types.WaitSummary]:
        """List its waits and those of its runs.

        :param cursor: The `next_cursor` of the page before.
        """
        return await self._http.send(
            Request(
                "GET",
                route("/goals/{}/waits", id),
                query={"limit": limit, "cursor": cursor, "run_id": run_id, "status": status, "kind": kind, "key": key},
            )
        )

    async def events(
        self,
        id: str,
        *,
        type: str | None = None,
        run_id: str | None = None,
        since: str | None = None,
        until: str | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> Page[types.Event]:
        """List its events and those of its runs, oldest first.

        :param type: Types joined by commas. `run.*` stands for a family.
        :param since: At or after this time.
        :param until: Before this time.
        :param cursor: The `next_cursor` of the page before.
        """
        return await self._http.send(
            Request(
                "GET",
                route("/goals/{}/events", id),
                query={
                    "type": type,
                    "run_id": run_id,
                    "since": since,
                    "until": until,
                    "limit": limit,
                    "cursor": cursor,
                },
            )
        )

    async def pause(self, id: str, *, reason: str | None = None, idempotency_key: str | None = None) -> types.Goal:
        """Start no more calls or nodes until it is resumed.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST", route("/goals/{}/pause", id), body=given({"reason": reason}), idempotency_key=idempotency_key
            )
        )

    async def resume(self, id: str, *, reason: str | None = None, idempotency_key: str | None = None) -> types.Goal:
        """Carry on with a paused goal.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST", route("/goals/{}/resume", id), body=given({"reason": reason}), idempotency_key=idempotency_key
            )
        )

    async def cancel(self, id: str, *, reason: str | None = None, idempotency_key: str | None = None) -> types.Goal:
        """End it, with its run, its waits, its handoff and their approvals.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST", route("/goals/{}/cancel", id), body=given({"reason": reason}), idempotency_key=idempotency_key
            )
        )

    async def retry(
        self, id: str, *, reason: str | None = None, from_step: str | None = None, idempotency_key: str | None = None
    ) -> types.Goal:
        """Carry on with its run, from the step that stopped it.

        :param from_step: Run this step and the steps that depend on it again, even if they succeeded.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST",
                route("/goals/{}/retry", id),
                body=given({"reason": reason, "from_step": from_step}),
                idempotency_key=idempotency_key,
            )
        )

    async def rerun(self, id: str, *, reason: str | None = None, idempotency_key: str | None = None) -> types.Goal:
        """Begin its node afresh. Writes that the last run made will be made again.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST", route("/goals/{}/rerun", id), body=given({"reason": reason}), idempotency_key=idempotency_key
            )
        )

    async def emit_handoff(
        self,
        id: str,
        *,
        transition: str | None = None,
        artifact: types.Artifact | None = None,
        source_run_id: str | None = None,
        idempotency_key: str | None = None,
    ) -> types.Handoff:
        """Say which edge a goal in awaiting_transition takes.

        :param transition: Default: the only edge that fits.
        :param artifact: Default: what the node gave.
        :param source_run_id: Refuse unless the goal still stands after this run.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST",
                route("/goals/{}/transitions", id),
                body=given({"transition": transition, "artifact": artifact, "source_run_id": source_run_id}),
                idempotency_key=idempotency_key,
            )
        )

    async def complete(
        self,
        id: str,
        *,
        transition: str | None = None,
        artifact: types.Artifact | None = None,
        source_run_id: str | None = None,
        idempotency_key: str | None = None,
    ) -> types.Handoff:
        """Send a goal in awaiting_transition along an edge into a terminal.

        :param transition: Default: the only edge that fits.
        :param artifact: Default: what the node gave.
        :param source_run_id: Refuse unless the goal still stands after this run.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST",
                route("/goals/{}/completion", id),
                body=given({"transition": transition, "artifact": artifact, "source_run_id": source_run_id}),
                idempotency_key=idempotency_key,
            )
        )


class AsyncGovernanceReceipts:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def list(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        platform: Literal["slack", "discord", "telegram", "api"] | None = None,
    ) -> Page[types.GovernanceReceipt]:
        """List what was offered, hidden, used and blocked for each message, newest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return await self._http.send(
            Request("GET", "/governance-receipts", query={"limit": limit, "cursor": cursor, "platform": platform})
        )


class AsyncGrants:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def create(
        self,
        approval_id: str,
        *,
        when: str | None = None,
        scope: Literal["run", "agent", "member", "anyone"] | None = None,
        expires_after: str | None = None,
        max_uses: int | None = None,
        reason: str | None = None,
        idempotency_key: str | None = None,
    ) -> types.Grant:
        """Turn an approval into a standing grant, approving it if it is pending.

        :param approval_id: It gives the tool and the scope. If it is pending, it is approved too.
        :param when: A CEL condition on `args`; \"true\" covers any. Default: only the approval’s own arguments.
        :param scope: Default: `run`, or `agent` if the call names no run.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST",
                "/grants",
                body={
                    "approval_id": approval_id,
                    **given(
                        {
                            "when": when,
                            "scope": scope,
                            "expires_after": expires_after,
                            "max_uses": max_uses,
                            "reason": reason,
                        }
                    ),
                },
                idempotency_key=idempotency_key,
            )
        )

    async def list(
        self, *, limit: int | None = None, cursor: str | None = None, all: bool | None = None
    ) -> Page[types.Grant]:
        """List active grants, newest first.

        :param cursor: The `next_cursor` of the page before.
        :param all: Also those that are used up, expired or revoked.
        """
        return await self._http.send(Request("GET", "/grants", query={"limit": limit, "cursor": cursor, "all": all}))

    async def get(self, id: str) -> types.Grant:
        """Get a grant."""
        return await self._http.send(Request("GET", route("/grants/{}", id)))

    async def revoke(self, id: str) -> types.Grant:
        """Revoke a grant."""
        return await self._http.send(Request("DELETE", route("/grants/{}", id)))


class AsyncImports:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def file(self, name: str, text: str, *, idempotency_key: str | None = None) -> types.ImportResult:
        """Take a file of handoffs, sessions or events, whole and once.

        :param name: The file’s name, for the record.
        :param text: The file’s content: JSON or JSON lines.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request("POST", "/imports", body={"name": name, "text": text}, idempotency_key=idempotency_key)
        )

    async def list(self, *, limit: int | None = None, cursor: str | None = None) -> Page[types.Import]:
        """List the files that were imported, newest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return await self._http.send(Request("GET", "/imports", query={"limit": limit, "cursor": cursor}))

    async def imported_records(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        kind: Literal["handoff", "session", "event"] | None = None,
        id: str | None = None,
        run_id: str | None = None,
    ) -> Page[types.ImportedRecord]:
        """List imported handoffs, sessions and events, in the order of their files.

        :param cursor: The `next_cursor` of the page before.
        """
        return await self._http.send(
            Request(
                "GET",
                "/imports/records",
                query={"limit": limit, "cursor": cursor, "kind": kind, "id": id, "run_id": run_id},
            )
        )


class AsyncKb:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def status(self) -> types.KnowledgeStatus:
        """Check that each knowledge base, and the embedding model, can be reached."""
        return await self._http.send(Request("GET", "/kb/status"))

    async def collections(self) -> Page[types.Collection]:
        """List the collections that you see."""
        return await self._http.send(Request("GET", "/kb/collections"))

    async def save_collection(
        self, collection: str, *, title: str | None = None, departments: builtins.list[str] | None = None
    ) -> types.Collection:
        """Make a collection, or replace its title and departments.

        :param departments: Only their members and admins see it. Default: all.
        """
        return await self._http.send(
            Request(
                "PUT", route("/kb/collections/{}", collection), body=given({"title": title, "departments": departments})
            )
        )

    async def delete_collection(self, collection: str) -> types.Collection:
        """Delete a collection and its documents."""
        return await self._http.send(Request("DELETE", route("/kb/collections/{}", collection)))

    async def documents(
        self, collection: str, *, limit: int | None = None, cursor: str | None = None, folder: str | None = None
    ) -> Page[types.DocumentSummary]:
        """List a collection’s documents, by slug.

        :param cursor: The `next_cursor` of the page before.
        :param folder: Only the documents under it, at any depth.
        """
        return await self._http.send(
            Request(
                "GET",
                route("/kb/collections/{}/documents", collection),
                query={"limit": limit, "cursor": cursor, "folder": folder},
            )
        )

    async def save_document(
        self,
        collection: str,
        slug: str,
        *,
        text: str | None = None,
        base64: str | None = None,
        format: Literal["markdown", "text", "html", "pdf"] | None = None,
        title: str | None = None,
    ) -> types.DocumentSummary:
        """Upload a document in Markdown, text, HTML or PDF, or replace it.

        :param base64: The file’s bytes, in place of `text`. A PDF needs this.
        :param format: Default: by the slug’s extension, or else markdown.
        :param title: Default: the document’s own, or else one made from its slug.
        """
        return await self._http.send(
            Request(
                "PUT",
                route("/kb/collections/{}/documents/{}", collection, slug),
                body=given({"text": text, "base64": base64, "format": format, "title": title}),
            )
        )

    async def document(self, collection: str, slug: str) -> types.KbDocument:
        """Read a document’s text.

        :param slug: Each \"/\" in it is sent as %2F.
        """
        return await self._http.send(Request("GET", route("/kb/collections/{}/documents/{}", collection, slug)))

    async def delete_document(self, collection: str, slug: str) -> types.DocumentSummary:
        """Delete a document.

        :param slug: Each \"/\" in it is sent as %2F.
        """
        return await self._http.send(Request("DELETE", route("/kb/collections/{}/documents/{}", collection, slug)))

    async def search(
        self,
        query: str,
        *,
        limit: int | None = None,
        collections: builtins.list[str] | None = None,
        idempotency_key: str | None = None,
    ) -> types.FoundPassages:
        """Find passages in the collections that you see.

        :param query: Plain words. Nothing in it is an operator.
        :param limit: Default: 10.
        :param collections: Only these. Default: all that you see.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST",
                "/kb/search",
                body={"query": query, **given({"limit": limit, "collections": collections})},
                idempotency_key=idempotency_key,
            )
        )

    async def ask(
        self,
        question: str,
        *,
        bases: builtins.list[str] | None = None,
        collections: builtins.list[str] | None = None,
        idempotency_key: str | None = None,
    ) -> types.GroundedReply:
        """Answer a question with sentences of whole documents, or refuse.

        :param bases: `kb` and names under `knowledge.servers`. Default: `kb`.
        :param collections: Only these. Default: all that you see.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST",
                "/kb/ask",
                body={"question": question, **given({"bases": bases, "collections": collections})},
                idempotency_key=idempotency_key,
            )
        )


class AsyncMcpLogins:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def list(self) -> Page[types.McpLogin]:
        """List the MCP servers that can take an OAuth login, and how each stands."""
        return await self._http.send(Request("GET", "/mcp-logins"))

    async def start(
        self, server: str, redirect_uri: str, *, idempotency_key: str | None = None
    ) -> types.StartedMcpLogin:
        """Start a login to an MCP server, and get the link for a person to open.

        :param redirect_uri: Where the browser is sent afterwards. The caller listens there.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST",
                route("/mcp-logins/{}", server),
                body={"redirect_uri": redirect_uri},
                idempotency_key=idempotency_key,
            )
        )

    async def end(self, server: str) -> types.McpLogin:
        """Forget an MCP server’s tokens, and ask their issuer to revoke them."""
        return await self._http.send(Request("DELETE", route("/mcp-logins/{}", server)))

    async def finish(self, server: str, callback_url: str, *, idempotency_key: str | None = None) -> types.McpLogin:
        """Finish your login with the address that the browser was sent to.

        :param callback_url: The whole address that the browser was sent to.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST",
                route("/mcp-logins/{}/finish", server),
                body={"callback_url": callback_url},
                idempotency_key=idempotency_key,
            )
        )


class AsyncMemory:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def add_note(
        self,
        text: str,
        *,
        title: str | None = None,
        scope: str | None = None,
        origin: str | None = None,
        idempotency_key: str | None = None,
    ) -> types.Note:
        """Keep a note in one of your scopes.

        :param scope: `private` (the default), `department:NAME` or `tenant`.
        :param origin: Where it came from, such as a conversation’s id. Lists filter by it.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST",
                "/memory/notes",
                body={"text": text, **given({"title": title, "scope": scope, "origin": origin})},
                idempotency_key=idempotency_key,
            )
        )

    async def notes(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        scope: str | None = None,
        origin: str | None = None,
    ) -> Page[types.Note]:
        """List the notes in your scopes, newest first.

        :param cursor: The `next_cursor` of the page before.
        :param scope: `private` (shown as `member:NAME`), `department:NAME` or `tenant`.
        """
        return await self._http.send(
            Request("GET", "/memory/notes", query={"limit": limit, "cursor": cursor, "scope": scope, "origin": origin})
        )

    async def note(self, id: str) -> types.Note:
        """Read a note."""
        return await self._http.send(Request("GET", route("/memory/notes/{}", id)))

    async def forget_note(self, id: str) -> types.Note:
        """Delete a note."""
        return await self._http.send(Request("DELETE", route("/memory/notes/{}", id)))

    async def search(
        self,
        query: str,
        *,
        limit: int | None = None,
        scopes: builtins.list[str] | None = None,
        idempotency_key: str | None = None,
    ) -> types.FoundNotes:
        """Search the notes in your scopes.

        :param query: Plain words. Nothing in it is an operator.
        :param limit: Default: 10.
        :param scopes: Only these of your scopes. Default: all of them.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST",
                "/memory/search",
                body={"query": query, **given({"limit": limit, "scopes": scopes})},
                idempotency_key=idempotency_key,
            )
        )

    async def consolidate(
        self,
        text: str,
        source_ids: builtins.list[str],
        *,
        title: str | None = None,
        origin: str | None = None,
        idempotency_key: str | None = None,
    ) -> types.Note:
        """Replace notes of one scope with their summary.

        :param origin: Where it came from, such as a conversation’s id. Lists filter by it.
        :param source_ids: Notes of one scope, which the summary keeps.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST",
                "/memory/consolidate",
                body={"text": text, "source_ids": source_ids, **given({"title": title, "origin": origin})},
                idempotency_key=idempotency_key,
            )
        )


class AsyncOrchestrations:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def save(
        self, name: str, definition: types.Orchestration | Mapping[str, Any] | str, *, if_match: int | None = None
    ) -> types.SavedOrchestration:
        """Save the draft, valid or not, and say what is wrong with it.

        :param definition: A dict, or the text of a YAML or JSON file.
        :param if_match: The revision that you last saw, or 0 for none. If it has changed since, the answer is 412.
        """
        return await self._http.send(
            Request("PUT", route("/orchestrations/{}", name), body=definition, if_match=if_match)
        )

    async def get(self, name: str) -> types.OrchestrationDraft:
        """Get an orchestration with its draft."""
        return await self._http.send(Request("GET", route("/orchestrations/{}", name)))

    async def list(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        status: Literal["draft", "published", "archived"] | None = None,
    ) -> Page[types.OrchestrationSummary]:
        """List orchestrations by name."""
        return await self._http.send(
            Request("GET", "/orchestrations", query={"limit": limit, "cursor": cursor, "status": status})
        )

    async def check(
        self, definition: types.Orchestration | Mapping[str, Any] | str, *, idempotency_key: str | None = None
    ) -> types.Validation:
        """Check an orchestration without saving it.

        :param definition: A dict, or the text of a YAML or JSON file.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request("POST", "/orchestration-checks", body=definition, idempotency_key=idempotency_key)
        )

    async def validate(self, name: str, *, idempotency_key: str | None = None) -> types.Validation:
        """Say what stops the draft from being published.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request("POST", route("/orchestrations/{}/validate", name), idempotency_key=idempotency_key)
        )

    async def publish(
        self, name: str, *, idempotency_key: str | None = None, if_match: int | None = None
    ) -> types.OrchestrationVersion:
        """Make the draft a version that never changes.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        :param if_match: The revision that you last saw, or 0 for none. If it has changed since, the answer is 412.
        """
        return await self._http.send(
            Request(
                "POST", route("/orchestrations/{}/publish", name), idempotency_key=idempotency_key, if_match=if_match
            )
        )

    async def dry_run(
        self,
        name: str,
        from_: str,
        *,
        transition: str | None = None,
        artifact: types.Artifact | None = None,
        version: int | None = None,
        idempotency_key: str | None = None,
    ) -> types.DryRun:
        """Say what a transition would do, and change nothing.

        :param transition: Default: the node’s only edge.
        :param version: Default: the draft.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST",
                route("/orchestrations/{}/dry-run", name),
                body={"from": from_, **given({"transition": transition, "artifact": artifact, "version": version})},
                idempotency_key=idempotency_key,
            )
        )

    async def archive(
        self, name: str, *, idempotency_key: str | None = None, if_match: int | None = None
    ) -> types.OrchestrationDraft:
        """Refuse edits and new goals. Running goals carry on.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        :param if_match: The revision that you last saw, or 0 for none. If it has changed since, the answer is 412.
        """
        return await self._http.send(
            Request(
                "POST", route("/orchestrations/{}/archive", name), idempotency_key=idempotency_key, if_match=if_match
            )
        )

    async def restore(
        self, name: str, *, idempotency_key: str | None = None, if_match: int | None = None
    ) -> types.OrchestrationDraft:
        """Undo archiving.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        :param if_match: The revision that you last saw, or 0 for none. If it has changed since, the answer is 412.
        """
        return await self._http.send(
            Request(
                "POST", route("/orchestrations/{}/restore", name), idempotency_key=idempotency_key, if_match=if_match
            )
        )

    async def refresh_references(
        self, name: str, *, idempotency_key: str | None = None, if_match: int | None = None
    ) -> types.OrchestrationDraft:
        """Pin the draft to the latest version of each automation.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        :param if_match: The revision that you last saw, or 0 for none. If it has changed since, the answer is 412.
        """
        return await self._http.send(
            Request(
                "POST",
                route("/orchestrations/{}/refresh-references", name),
                idempotency_key=idempotency_key,
                if_match=if_match,
            )
        )

    async def stale_references(self, name: str, *, version: int | None = None) -> types.ReferenceReport:
        """Compare each pin with its automation’s latest version.

        :param version: Default: the draft.
        """
        return await self._http.send(
            Request("GET", route("/orchestrations/{}/stale-references", name), query={"version": version})
        )

    async def versions(
        self, name: str, *, limit: int | None = None, cursor: str | None = None
    ) -> Page[types.OrchestrationVersionSummary]:
        """List published versions, newest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return await self._http.send(
            Request("GET", route("/orchestrations/{}/versions", name), query={"limit": limit, "cursor": cursor})
        )

    async def version(self, name: str, version: int) -> types.OrchestrationVersion:
        """Get a published version."""
        return await self._http.send(Request("GET", route("/orchestrations/{}/versions/{}", name, version)))

    async def compare(
        self, name: str, *, from_: int | None = None, to: int | None = None
    ) -> types.OrchestrationComparison:
        """List what differs between two versions, or a version and the draft.

        :param from_: Default: the latest version.
        :param to: Default: the draft.
        """
        return await self._http.send(
            Request("GET", route("/orchestrations/{}/compare", name), query={"from": from_, "to": to})
        )


class AsyncPlanner:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def start_session(self, text: str, *, idempotency_key: str | None = None) -> types.PlannerSession:
        """Have a model draft an automation. The session is `planning` until it has questions or a draft.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request("POST", "/planner/sessions", body={"text": text}, idempotency_key=idempotency_key)
        )

    async def sessions(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        status: Literal["planning", "clarifying", "ready", "failed", "applied", "cancelled"] | None = None,
    ) -> Page[types.PlannerSession]:
        """List planner sessions, newest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return await self._http.send(
            Request("GET", "/planner/sessions", query={"limit": limit, "cursor": cursor, "status": status})
        )

    async def session(self, id: str) -> types.PlannerSession:
        """Get a planner session for review."""
        return await self._http.send(Request("GET", route("/planner/sessions/{}", id)))

    async def answer_session(self, id: str, text: str, *, idempotency_key: str | None = None) -> types.PlannerSession:
        """Answer the planner’s questions, or ask for a change.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST", route("/planner/sessions/{}/answer", id), body={"text": text}, idempotency_key=idempotency_key
            )
        )

    async def apply_session(
        self, id: str, *, revision: int | None = None, name: str | None = None, idempotency_key: str | None = None
    ) -> types.PlannerSession:
        """Save a valid draft as a new automation, whose triggers then start.

        :param revision: The revision that you reviewed. If there is a later one, the answer is 409.
        :param name: Default: the name in the draft.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST",
                route("/planner/sessions/{}/apply", id),
                body=given({"revision": revision, "name": name}),
                idempotency_key=idempotency_key,
            )
        )

    async def cancel_session(self, id: str, *, idempotency_key: str | None = None) -> types.PlannerSession:
        """Cancel a planner session, and withdraw its approval.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request("POST", route("/planner/sessions/{}/cancel", id), idempotency_key=idempotency_key)
        )


class AsyncPolicy:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def explain(
        self,
        tool: str,
        *,
        args: dict[str, Any] | None = None,
        source: Literal["step", "tool_gate", "gateway"] | None = None,
        member: str | None = None,
        automation: str | None = None,
        step: str | None = None,
        agent: str | None = None,
        run_id: str | None = None,
        idempotency_key: str | None = None,
    ) -> types.Explanation:
        """Say what a call would get, and why. Nothing is called, asked or spent.

        :param args: Without them, conditions are listed and not evaluated.
        :param source: Default: `tool_gate` for an agent or a tool that no step can call, else `step`.
        :param member: Who makes the call. Default: you.
        :param step: With `automation`: what this saved step asks for is counted too.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST",
                "/policy/explain",
                body={
                    "tool": tool,
                    **given(
                        {
                            "args": args,
                            "source": source,
                            "member": member,
                            "automation": automation,
                            "step": step,
                            "agent": agent,
                            "run_id": run_id,
                        }
                    ),
                },
                idempotency_key=idempotency_key,
            )
        )


class AsyncReceipts:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def list(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        run_id: str | None = None,
        order: Literal["oldest", "newest"] | None = None,
    ) -> Page[types.Receipt]:
        """List receipts.

        :param cursor: The `next_cursor` of the page before.
        :param order: Which come first. Default: oldest.
        """
        return await self._http.send(
            Request("GET", "/receipts", query={"limit": limit, "cursor": cursor, "run_id": run_id, "order": order})
        )

    async def export(self) -> bytes:
        """Export every receipt as JSON lines, with a signed trailer."""
        return await self._http.send(Request("GET", "/receipts/export", is_json=False))

    async def verify(self) -> types.VerifyReceiptsAnswer1 | types.VerifyReceiptsAnswer2:
        """Check every hash, link and signature of the stored chain."""
        return await self._http.send(Request("GET", "/receipts/verification"))

    async def keys(self) -> Page[types.ListReceiptKeysAnswerItem]:
        """List the public keys that verify receipts."""
        return await self._http.send(Request("GET", "/receipts/keys"))


class AsyncRuns:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def start(
        self,
        name: str,
        *,
        input: dict[str, Any] | None = None,
        version: int | None = None,
        idempotency_key: str | None = None,
    ) -> types.Run:
        """Start a run.

        :param version: Default: the latest.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST",
                route("/automations/{}/runs", name),
                body=given({"input": input, "version": version}),
                idempotency_key=idempotency_key,
            )
        )

    async def list(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        automation: str | None = None,
        status: Literal["running", "waiting", "paused", "succeeded", "failed", "rejected", "expired", "cancelled"]
        | None = None,
        goal_id: str | None = None,
    ) -> Page[types.RunSummary]:
        """List runs, newest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return await self._http.send(
            Request(
                "GET",
                "/runs",
                query={
                    "limit": limit,
                    "cursor": cursor,
                    "automation": automation,
                    "status": status,
                    "goal_id": goal_id,
                },
            )
        )

    async def get(self, id: str, *, result_of: str | None = None) -> types.Run:
        """Get a run with its steps.

        :param result_of: A step whose result is included however large the others are.
        """
        return await self._http.send(Request("GET", route("/runs/{}", id), query={"result_of": result_of}))

    async def items(
        self, id: str, step_id: str, *, limit: int | None = None, cursor: str | None = None
    ) -> Page[types.RunItem]:
        """List the items of a for_each step.

        :param cursor: The `next_cursor` of the page before.
        """
        return await self._http.send(
            Request("GET", route("/runs/{}/steps/{}/items", id, step_id), query={"limit": limit, "cursor": cursor})
        )

    async def transcript(
        self, id: str, step_id: str, *, limit: int | None = None, cursor: str | None = None, item: int | None = None
    ) -> Page[types.TranscriptEntry]:
        """List what an agent was told, what it said and what it called.

        :param cursor: The `next_cursor` of the page before.
        :param item: Its index in a `for_each`.
        """
        return await self._http.send(
            Request(
                "GET",
                route("/runs/{}/steps/{}/transcript", id, step_id),
                query={"limit": limit, "cursor": cursor, "item": item},
            )
        )

    async def retry(
        self,
        id: str,
        *,
        version: Literal["latest"] | None = None,
        from_step: str | None = None,
        idempotency_key: str | None = None,
    ) -> types.Run:
        """Continue a failed, rejected or expired run. No write that may have taken effect is repeated unasked.

        :param version: Continue on the latest version. Default: the run’s own.
        :param from_step: Run this step and the steps that depend on it again, even if they succeeded.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request(
                "POST",
                route("/runs/{}/retry", id),
                body=given({"version": version, "from_step": from_step}),
                idempotency_key=idempotency_key,
            )
        )

    async def pause(self, id: str, *, idempotency_key: str | None = None) -> types.Run:
        """Start no more calls until the run is resumed.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(Request("POST", route("/runs/{}/pause", id), idempotency_key=idempotency_key))

    async def resume(self, id: str, *, idempotency_key: str | None = None) -> types.Run:
        """Carry on with a paused run.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(Request("POST", route("/runs/{}/resume", id), idempotency_key=idempotency_key))

    async def cancel(self, id: str, *, idempotency_key: str | None = None) -> types.Run:
        """End a run and withdraw its approvals. A write that is under way finishes.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(Request("POST", route("/runs/{}/cancel", id), idempotency_key=idempotency_key))


class AsyncSealing:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def get(self) -> types.SealingStatus:
        """Say whether the store is sealed, with which keys, and how far a rotation has come."""
        return await self._http.send(Request("GET", "/sealing"))

    async def rotate_data_key(self, *, idempotency_key: str | None = None) -> types.SealingStatus:
        """Begin to reseal everything with a new data key, unless that is under way.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(Request("POST", "/sealing/rotate", idempotency_key=idempotency_key))

    async def rewrap_data_keys(self, *, idempotency_key: str | None = None) -> types.SealingStatus:
        """Wrap the data keys with the config’s master key.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(Request("POST", "/sealing/rewrap", idempotency_key=idempotency_key))


class AsyncSessions:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def list(self, *, limit: int | None = None, cursor: str | None = None) -> Page[types.Session]:
        """List your open sessions and unspent links. An admin sees everyone’s.

        :param cursor: The `next_cursor` of the page before.
        """
        return await self._http.send(Request("GET", "/sessions", query={"limit": limit, "cursor": cursor}))

    async def end(self, id: str) -> types.Session:
        """End a session, or withdraw its link."""
        return await self._http.send(Request("DELETE", route("/sessions/{}", id)))


class AsyncSignInLinks:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def create(self, *, member: str | None = None, idempotency_key: str | None = None) -> types.SignInLink:
        """Make a single-use link that signs a member in to the control panel.

        :param member: Default: yourself. Only an admin may name another.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request("POST", "/sign-in-links", body=given({"member": member}), idempotency_key=idempotency_key)
        )


class AsyncStorage:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def suspended_items(self) -> Page[types.SuspendedItem]:
        """List the tokens, sessions, links, grants, triggers and MCP logins that a restore has suspended."""
        return await self._http.send(Request("GET", "/storage/suspended"))

    async def confirm_suspended_items(
        self, *, ids: builtins.list[str] | None = None, all: bool | None = None, idempotency_key: str | None = None
    ) -> Page[types.SuspendedItem]:
        """Put suspended items back in force, and list them.

        :param ids: The items to confirm.
        :param all: Instead of `ids`: every item that is still suspended.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request("POST", "/storage/confirm", body=given({"ids": ids, "all": all}), idempotency_key=idempotency_key)
        )

    async def sweep(self, *, idempotency_key: str | None = None) -> types.Sweep:
        """Remove now what retention no longer keeps.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(Request("POST", "/storage/sweep", idempotency_key=idempotency_key))


class AsyncTokens:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def create(self, member: str, *, idempotency_key: str | None = None) -> types.CreateTokenAnswer:
        """Make a token for a member. Only its hash is stored.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request("POST", "/tokens", body={"member": member}, idempotency_key=idempotency_key)
        )

    async def list(self, *, limit: int | None = None, cursor: str | None = None) -> Page[types.Token]:
        """List tokens.

        :param cursor: The `next_cursor` of the page before.
        """
        return await self._http.send(Request("GET", "/tokens", query={"limit": limit, "cursor": cursor}))

    async def revoke(self, id: str) -> types.Token:
        """Revoke a token."""
        return await self._http.send(Request("DELETE", route("/tokens/{}", id)))


class AsyncTools:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def list(self) -> types.ListToolsAnswer:
        """List each tool with its class, and why."""
        return await self._http.send(Request("GET", "/tools"))


class AsyncTriggers:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def list(
        self, *, limit: int | None = None, cursor: str | None = None, automation: str | None = None
    ) -> Page[types.SavedTrigger]:
        """List triggers, with what each did last and its next firings."""
        return await self._http.send(
            Request("GET", "/triggers", query={"limit": limit, "cursor": cursor, "automation": automation})
        )

    async def preview(
        self,
        *,
        cron: str | None = None,
        timezone: str | None = None,
        every: str | None = None,
        after: str | None = None,
        count: int | None = None,
    ) -> types.Preview:
        """Say when a cron or an interval would fire.

        :param cron: Five fields, six with seconds first, or a name such as @daily. L and # work too.
        :param timezone: With `cron`: an IANA name. Default: UTC.
        :param every: An interval in whole seconds, counted from 1970 in UTC: 15m fires on the quarter hours.
        :param after: Default: now.
        """
        return await self._http.send(
            Request(
                "GET",
                "/triggers/preview",
                query={"cron": cron, "timezone": timezone, "every": every, "after": after, "count": count},
            )
        )

    async def pause(self, name: str, id: str, *, idempotency_key: str | None = None) -> types.SavedTrigger:
        """Start no runs from a trigger until it is resumed.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request("POST", route("/automations/{}/triggers/{}/pause", name, id), idempotency_key=idempotency_key)
        )

    async def resume(self, name: str, id: str, *, idempotency_key: str | None = None) -> types.SavedTrigger:
        """Let a paused trigger fire again, from now on.

        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request("POST", route("/automations/{}/triggers/{}/resume", name, id), idempotency_key=idempotency_key)
        )


class AsyncWaits:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http

    async def list(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        run_id: str | None = None,
        goal_id: str | None = None,
        status: Literal["waiting", "woken", "rejected", "timed_out", "cancelled"] | None = None,
        kind: Literal["timer", "approval", "webhook", "condition"] | None = None,
        key: str | None = None,
    ) -> Page[types.WaitSummary]:
        """List the waits of runs and goals, newest first.

        :param cursor: The `next_cursor` of the page before.
        """
        return await self._http.send(
            Request(
                "GET",
                "/waits",
                query={
                    "limit": limit,
                    "cursor": cursor,
                    "run_id": run_id,
                    "goal_id": goal_id,
                    "status": status,
                    "kind": kind,
                    "key": key,
                },
            )
        )

    async def get(self, id: str) -> types.Wait:
        """Get a wait with its result."""
        return await self._http.send(Request("GET", route("/waits/{}", id)))

    async def resolve(self, id: str, *, payload: Any = OMIT, idempotency_key: str | None = None) -> types.Wait:
        """Say that a condition holds, or end a timer or a webhook wait early. It never decides an approval.

        :param payload: A condition’s payload, or what stands in for a delivery’s body.
        :param idempotency_key: A repeat with the same key gets the same thing, in its current state.
        """
        return await self._http.send(
            Request("POST", route("/waits/{}/resolve", id), body={"payload": payload}, idempotency_key=idempotency_key)
        )


class AsyncApi:
    def __init__(self, http: AsyncTransport) -> None:
        self._http = http
        self.approvals = AsyncApprovals(http)
        self.automations = AsyncAutomations(http)
        self.channels = AsyncChannels(http)
        self.conversations = AsyncConversations(http)
        self.drafts = AsyncDrafts(http)
        self.events = AsyncEvents(http)
        self.gate = AsyncGate(http)
        self.goals = AsyncGoals(http)
        self.governance_receipts = AsyncGovernanceReceipts(http)
        self.grants = AsyncGrants(http)
        self.imports = AsyncImports(http)
        self.kb = AsyncKb(http)
        self.mcp_logins = AsyncMcpLogins(http)
        self.memory = AsyncMemory(http)
        self.orchestrations = AsyncOrchestrations(http)
        self.planner = AsyncPlanner(http)
        self.policy = AsyncPolicy(http)
        self.receipts = AsyncReceipts(http)
        self.runs = AsyncRuns(http)
        self.sealing = AsyncSealing(http)
        self.sessions = AsyncSessions(http)
        self.sign_in_links = AsyncSignInLinks(http)
        self.storage = AsyncStorage(http)
        self.tokens = AsyncTokens(http)
        self.tools = AsyncTools(http)
        self.triggers = AsyncTriggers(http)
        self.waits = AsyncWaits(http)

    async def abilities(self) -> types.GetAbilitiesAnswer:
        """Say what this member may do."""
        return await self._http.send(Request("GET", "/me/abilities"))

    async def me(self) -> types.Identity:
        """Say whose token this is."""
        return await self._http.send(Request("GET", "/me"))
