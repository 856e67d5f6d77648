"""Generated from the OpenAPI document by `node scripts/generate-python.js`. Do not edit."""

from typing import Any, Literal, NotRequired, TypedDict

Trigger = TypedDict(
    "Trigger",
    {
        "id": NotRequired[str],
        "cron": NotRequired[str],
        "timezone": NotRequired[str],
        "every": NotRequired[str],
        "overlap": NotRequired[Literal["skip", "allow"]],
        "catch_up": NotRequired[str],
        "webhook": NotRequired[str],
        "if": NotRequired[str],
        "input": NotRequired[dict[str, Any]],
    },
)


class AutomationConcurrency(TypedDict):
    key: NotRequired[str]
    """It sees `input`. Runs with one key never overlap. Default: the same for all"""
    on_conflict: NotRequired[Literal["skip", "queue", "replace"]]
    """What a second run does. Default: skip"""


class AutomationBudget(TypedDict):
    max_tokens: NotRequired[int]
    """Input and output together"""
    max_cost: NotRequired[float]
    """In the currency of the models’ prices"""
    on_limit: NotRequired[Literal["pause_for_review", "fail"]]
    """Ask for a raise, or fail. Default: pause_for_review"""


class StepAgentBudget(TypedDict):
    max_tokens: NotRequired[int]
    """Input and output together"""
    max_cost: NotRequired[float]
    """In the currency of the models’ prices"""
    on_limit: NotRequired[Literal["pause_for_review", "fail"]]
    """Ask for a raise, or fail. Default: pause_for_review"""


class StepAgent(TypedDict):
    prompt: str
    """The task"""
    system: NotRequired[str]
    """Standing instructions"""
    model: NotRequired[str]
    """One of `models` in tollgate.yaml. Default: `default`"""
    tools: NotRequired[list[str]]
    """All that it may call. `*` stands for any text, and `ask` asks a person. Default: none"""
    output: NotRequired[dict[str, Any]]
    """A JSON Schema. With it the result is { json }, and without it { text }"""
    max_turns: NotRequired[int]
    """Model calls at most, after which the step fails. Default: 25"""
    budget: NotRequired[StepAgentBudget]
    """Caps this step’s model spend"""


class WaitSpecApproval(TypedDict):
    quorum: NotRequired[int]
    """How many different members must approve. Default: 1"""
    approvers: NotRequired[list[str] | str]
    """Members and groups, or an expression. Default: all who may decide"""
    exclude_requester: NotRequired[bool]
    """Whoever started the run may not decide"""
    expires_after: NotRequired[str]
    """When it expires undecided. Default: 3d"""
    escalate_after: NotRequired[str]
    """When to tell `escalate_to` that this is still open"""
    remind_every: NotRequired[str]
    """How often chat reminds those who have not voted"""
    escalate_to: NotRequired[list[str]]
    """Who else is told. It gives them no vote"""
    title: NotRequired[str]
    """What people are asked"""
    summary: NotRequired[str]
    """Shown under the title"""
    fields: NotRequired[dict[str, Any]]
    """Labels and values to show"""
    decisions: NotRequired[list[str]]
    """The answers on offer, besides rejecting"""
    risk: NotRequired[Literal["low", "normal", "high"]]
    """How grave the decision is. Default: normal"""


WaitSpec = TypedDict(
    "WaitSpec",
    {
        "timer": NotRequired[str],
        "until": NotRequired[str],
        "approval": NotRequired[WaitSpecApproval],
        "webhook": NotRequired[str],
        "key": NotRequired[str | float],
        "if": NotRequired[str],
        "condition": NotRequired[str | float],
        "schema": NotRequired[dict[str, Any]],
        "timeout": NotRequired[str],
        "on_timeout": NotRequired[Literal["expire", "cancel", "resume", "escalate", "remind"]],
        "escalate_to": NotRequired[list[str] | str],
        "remind_every": NotRequired[str],
    },
)


class StepRetry(TypedDict):
    attempts: NotRequired[int]
    """Tries in all. Default: 3"""
    delay: NotRequired[str]
    """The wait before the second try. Default: 1s"""
    backoff: NotRequired[float]
    """Each wait is this many times the one before. Default: 2"""
    max_delay: NotRequired[str]
    """The longest wait. Default: 1m, or `delay` if that is longer"""


class StepApproval(TypedDict):
    quorum: NotRequired[int]
    """How many different members must approve. Default: 1"""
    approvers: NotRequired[list[str] | str]
    """Narrows who may decide"""
    exclude_requester: NotRequired[bool]
    """Whoever started the run may not decide"""
    expires_after: NotRequired[str]
    """When it expires undecided. Default: 3d"""
    escalate_after: NotRequired[str]
    """When to tell `escalate_to` that this is still open"""
    remind_every: NotRequired[str]
    """How often chat reminds those who have not voted"""
    escalate_to: NotRequired[list[str]]
    """Who else is told. It gives them no vote"""
    title: NotRequired[str]
    """Shown above the exact arguments, never in their place"""
    summary: NotRequired[str]
    """Shown under the title"""
    fields: NotRequired[dict[str, Any]]
    """Labels and values to show"""
    rework: NotRequired[str]
    """The step to run again, with `feedback`, when an approver sends this back. Default: the nearest agent step before it"""


Step = TypedDict(
    "Step",
    {
        "id": str,
        "description": NotRequired[str],
        "tool": NotRequired[str],
        "agent": NotRequired[StepAgent],
        "wait": NotRequired[WaitSpec],
        "args": NotRequired[dict[str, Any] | str],
        "needs": NotRequired[list[str]],
        "if": NotRequired[str | bool],
        "for_each": NotRequired[str | list[Any]],
        "concurrency": NotRequired[int],
        "check": NotRequired[str | bool],
        "retry": NotRequired[StepRetry],
        "timeout": NotRequired[str],
        "risk": NotRequired[Literal["low", "normal", "high"]],
        "approval": NotRequired[StepApproval],
        "skip_approval": NotRequired[bool],
        "on_error": NotRequired[Literal["stop", "continue"]],
        "on_reject": NotRequired[Literal["stop", "continue"]],
        "on_expire": NotRequired[Literal["stop", "continue"]],
    },
)


class AutomationNotifyItem(TypedDict):
    when: list[Literal["succeeded", "failed", "rejected", "expired", "cancelled"]]
    """The endings to report"""
    to: list[str]
    """A platform (its default channel), `platform:channel`, or members and `group:` names (direct messages)"""


class Artifact(TypedDict):
    type: str
    """Its kind, which edges and nodes may require"""
    value: NotRequired[Any]
    """Its content"""
    path: NotRequired[str]
    """A file, relative to the workspace"""
    digest: NotRequired[str]
    """The file’s SHA-256, which is checked. Default: worked out"""


class Automation(TypedDict):
    name: str
    """Letters, digits, `_`, `-`, `.` and `@`"""
    description: NotRequired[str]
    """Free text"""
    inputs: NotRequired[dict[str, dict[str, Any]]]
    """A JSON Schema for each. Required unless it has a default"""
    triggers: NotRequired[list[Trigger]]
    """What starts it. Each has one of `cron`, `every` and `webhook`"""
    concurrency: NotRequired[AutomationConcurrency]
    """Which runs may not overlap"""
    budget: NotRequired[AutomationBudget]
    """Caps each run’s model spend"""
    steps: list[Step]
    """Each has one of `tool`, `agent` and `wait`"""
    on_failure: NotRequired[list[Step]]
    """Steps that run when the run fails, not when it is rejected, expires or is cancelled. They see `error`"""
    notify: NotRequired[list[AutomationNotifyItem]]
    """Whom to tell in chat when the run ends"""
    output: NotRequired[Any]
    """The run’s result"""
    transition: NotRequired[str]
    """In a goal: the edge to take. It may be an expression"""
    artifact: NotRequired[Artifact]
    """In a goal: what goes to the next node. It may hold expressions"""


class Problem(TypedDict):
    path: list[str | float]
    """Keys and list positions that lead to the mistake"""
    message: str
    suggestion: NotRequired[str]
    line: NotRequired[int]
    column: NotRequired[int]


class SaveAutomationAnswer(TypedDict):
    name: str
    version: int
    warnings: list[Problem]
    """What today’s config would stop at run time"""


class AutomationVersion(TypedDict):
    name: str
    version: int
    created_by: str
    created_at: str
    definition: Automation
    reports_to: NotRequired[str]
    """The chat in which it was drafted or planned, where `chat.post` goes"""


class AutomationSummary(TypedDict):
    name: str
    version: int
    created_by: str
    created_at: str


class PlanStepsItem(TypedDict):
    effect: Literal["read", "write"]
    gate: Literal["pass", "release", "ask", "deny"]
    """`release` means that a rule approves it, with a receipt"""
    risk: Literal["low", "normal", "high"]
    reason: str
    depends_on: list[str]
    """Conditions on the arguments that may change the answer"""
    id: str
    tool: str
    needs: list[str]
    on_failure: bool
    quorum: int
    approvers: list[str]
    """Who may decide, before any expression narrows them"""


class Plan(TypedDict):
    name: str
    inputs: dict[str, dict[str, Any]]
    steps: list[PlanStepsItem]
    warnings: list[Problem]
    """What today’s config would stop at run time"""


class Tool(TypedDict):
    name: str
    description: str
    effect: Literal["read", "write"]
    gate: Literal["pass", "release", "ask", "deny"]
    """`release` means that a rule approves it, with a receipt"""
    risk: Literal["low", "normal", "high"]
    reason: str
    depends_on: list[str]
    """Conditions on the arguments that may change the answer"""
    input_schema: dict[str, Any]


class ListToolsAnswerUnavailableItem(TypedDict):
    source: str
    error: str


class ListToolsAnswer(TypedDict):
    items: list[Tool]
    next_cursor: None
    unavailable: list[ListToolsAnswerUnavailableItem]
    """Sources that did not answer"""


class RunError(TypedDict):
    status: Literal["failed", "rejected", "expired"]
    step: str | None
    message: str


class Spend(TypedDict):
    tokens: int
    cost: float


class WriteAttempt(TypedDict):
    id: str
    number: int
    """Counts the attempts of one logical write, from 1"""
    effect: Literal["not_applied", "applied", "unknown"]
    """`not_applied` needs proof. An attempt in flight is `unknown`"""
    tool: str
    args_hash: str
    idempotency_key: str
    approval_id: str
    """The approval that released it"""
    started_at: str
    ended_at: str | None
    """Null while it is in flight"""
    error: NotRequired[str]


class RunStepItems(TypedDict):
    total: int
    ended: int


class RunStep(TypedDict):
    status: Literal[
        "pending",
        "running",
        "waiting",
        "retrying",
        "succeeded",
        "skipped",
        "failed",
        "rejected",
        "expired",
        "cancelled",
    ]
    attempts: int
    error: NotRequired[str]
    approval_id: NotRequired[str]
    wait_id: NotRequired[str]
    started_at: NotRequired[str]
    ended_at: NotRequired[str]
    args: NotRequired[Any]
    result: NotRequired[Any]
    write_attempts: NotRequired[list[WriteAttempt]]
    """Every attempt of its write, across retries and versions"""
    id: str
    tool: str
    """A tool’s name, `agent` or `wait`"""
    items: NotRequired[RunStepItems]
    """How far `for_each` has come"""
    result_omitted: NotRequired[bool]
    """The run’s results are too large for one response. Ask for this one with `result_of`"""
    discarded: NotRequired[bool]
    """It made a write before the last retry, and is no longer part of the run"""


class Run(TypedDict):
    id: str
    automation: str
    version: int
    status: Literal["running", "waiting", "paused", "succeeded", "failed", "rejected", "expired", "cancelled"]
    requested_by: str
    trigger: str | None
    """The trigger that started it, if one did"""
    goal_id: str | None
    queued: bool
    """It waits for an earlier run with the same concurrency key"""
    started_at: str
    ended_at: str | None
    error: RunError | None
    """What stopped the run"""
    spend: Spend
    input: dict[str, Any]
    steps: list[RunStep]
    output: Any
    content_hidden: NotRequired[bool]
    """Set if the run is private and the caller may not read its content"""


class RunSummaryError(TypedDict):
    status: Literal["failed", "rejected", "expired"]
    step: str | None
    message: str


class RunSummary(TypedDict):
    id: str
    automation: str
    version: int
    status: Literal["running", "waiting", "paused", "succeeded", "failed", "rejected", "expired", "cancelled"]
    requested_by: str
    trigger: str | None
    """The trigger that started it, if one did"""
    goal_id: str | None
    queued: bool
    """It waits for an earlier run with the same concurrency key"""
    started_at: str
    ended_at: str | None
    error: RunSummaryError | None
    """What stopped the run"""
    spend: Spend


class RunItem(TypedDict):
    status: Literal[
        "pending",
        "running",
        "waiting",
        "retrying",
        "succeeded",
        "skipped",
        "failed",
        "rejected",
        "expired",
        "cancelled",
    ]
    attempts: int
    error: NotRequired[str]
    approval_id: NotRequired[str]
    wait_id: NotRequired[str]
    started_at: NotRequired[str]
    ended_at: NotRequired[str]
    args: NotRequired[Any]
    result: NotRequired[Any]
    write_attempts: NotRequired[list[WriteAttempt]]
    """Every attempt of its write, across retries and versions"""
    index: int


class TranscriptEntry(TypedDict):
    index: int
    kind: Literal["prompt", "reply", "call"]
    """What the model was told, what it said, or a call that it proposed"""
    status: str
    text: NotRequired[str]
    """For a call: what the model was told of it"""
    tool: NotRequired[str]
    args: NotRequired[Any]
    """After any edit"""
    approval_id: NotRequired[str]
    error: NotRequired[str]
    spend: NotRequired[Spend]
    started_at: NotRequired[str]
    ended_at: NotRequired[str]


class ApprovalFieldsItem(TypedDict):
    label: str
    value: str


class VoteCredential(TypedDict):
    id: str
    """A token’s or a session’s id, `admin-token`, `channel:{platform}:{user id}`, or `none` when authentication is off"""
    created_by: str | None
    """Who made the token, or the session’s link"""


class Vote(TypedDict):
    member: str
    decision: Literal["approve", "reject", "rework", "edit"]
    reason: str | None
    choice: NotRequired[str]
    value: NotRequired[Any]
    credential: VoteCredential
    created_with: NotRequired[str]
    """The token behind `credential`, if that is a session or the admin token"""
    at: str


class WinningDecision(TypedDict):
    decision: Literal["approve", "reject", "rework", "edit", "policy_approve", "expire", "cancel"]
    actor: str | None
    """A member, `policy`, or null when nobody decided"""
    reason: str | None
    decided_at: str
    choice: NotRequired[str]
    value: NotRequired[Any]
    rule: NotRequired[str]
    """The rule that stood in for a person"""


class Standing(TypedDict):
    tokens: int
    cost: float
    scope: Literal["step", "run", "goal", "day"]
    max_tokens: NotRequired[int]
    """Input and output together"""
    max_cost: NotRequired[float]
    """In the currency of the models’ prices"""


class ApprovalSpend(TypedDict):
    tokens: int
    cost: float
    caps: list[Standing]
    """Each cap that applies, with what had been spent under it when this was asked"""


class ApprovalDeliveryFailuresItem(TypedDict):
    destination: str
    error: str
    at: str


class Approval(TypedDict):
    id: str
    source: Literal[
        "step",
        "agent_call",
        "question",
        "budget",
        "uncertain_write",
        "wait",
        "handoff",
        "tool_gate",
        "gateway",
        "external",
        "blocked_capability",
    ]
    status: Literal["pending", "approved", "rejected", "reworked", "superseded", "expired", "cancelled"]
    run_id: str | None
    """Without an `automation`, an outside caller’s own label"""
    goal_id: str | None
    automation: str | None
    step_id: str | None
    """A step of its run, or a node of its goal"""
    agent: str | None
    """What an outside caller calls itself. It proves nothing"""
    item: int | None
    """Its index in a `for_each`"""
    title: str
    summary: str | None
    fields: list[ApprovalFieldsItem]
    tool: str
    args: dict[str, Any] | None
    """Exactly what will run. Null once an outside agent’s have been erased"""
    args_hash: str
    """SHA-256 of the arguments as RFC 8785 JSON"""
    reason: str
    """Why it is gated"""
    risk: Literal["low", "normal", "high"]
    quorum: int
    approvers: list[str]
    """Who may decide today"""
    exclude_requester: bool
    decisions: list[Literal["approve", "reject", "rework"]]
    """The decisions on offer"""
    choices: list[str]
    """If any, approving takes one of them as `choice`"""
    votes: list[Vote]
    winning_decision: WinningDecision | None
    spend: ApprovalSpend
    requested_by: str
    requested_at: str
    expires_at: str
    escalate_at: str | None
    escalated_to: list[str] | None
    """Who was told once `escalate_at` had passed"""
    remind_at: str | None
    """When those who have not voted are next reminded"""
    delivery_failures: list[ApprovalDeliveryFailuresItem]
    """Where its card could not be posted"""
    supersedes: str | None
    """The approval of which this is an edit"""
    superseded_by: str | None
    claimed_at: str | None
    """When its one call was released"""
    attempts: NotRequired[list[WriteAttempt]]
    """On an uncertain write: the earlier attempts of that write"""
    content_hidden: NotRequired[bool]
    """Set if it is private and the caller may not read its content"""


class DecideManyAnswerItemProblem(TypedDict):
    type: str
    detail: str


class DecideManyAnswerItem(TypedDict):
    id: str
    status: int
    """The HTTP status that deciding it alone would have had"""
    approval: NotRequired[Approval]
    problem: NotRequired[DecideManyAnswerItemProblem]


class ApprovalRequestApproval(TypedDict):
    quorum: NotRequired[int]
    """How many different members must approve. Default: 1"""
    approvers: NotRequired[list[str]]
    """Members and `group:` names. Default: all who may decide"""
    exclude_requester: NotRequired[bool]
    """Whoever started the run may not decide"""
    expires_after: NotRequired[str]
    """When it expires undecided. Default: 3d"""
    escalate_after: NotRequired[str]
    """When to tell `escalate_to` that this is still open"""
    remind_every: NotRequired[str]
    """How often chat reminds those who have not voted"""
    escalate_to: NotRequired[list[str]]
    """Who else is told. It gives them no vote"""


class ApprovalRequestCallback1(TypedDict):
    url: str
    """It gets a POST of `{ approval_id }`. Its host must be in `http.allow`"""


class ApprovalRequestCallback2(TypedDict):
    workflow_id: str
    signal: str
    """It has no payload, and is sent only if the workflow’s memo has a key of this name"""


class GateAnswer(TypedDict):
    decision: Literal["allow", "deny", "pending"]
    """On `pending`, send the same request again"""
    reason: str
    args_hash: str
    """SHA-256 of the arguments as RFC 8785 JSON"""
    decided_by: NotRequired[str]
    """A member, or `policy`"""
    approval_id: NotRequired[str]
    replayed: NotRequired[Literal[True]]
    """This answer was given before, to the same Idempotency-Key"""


class GrantCredential(TypedDict):
    id: str
    """A token’s or a session’s id, `admin-token`, `channel:{platform}:{user id}`, or `none` when authentication is off"""
    created_by: str | None
    """Who made the token, or the session’s link"""


class Grant(TypedDict):
    id: str
    status: Literal["active", "suspended", "used_up", "expired", "revoked"]
    approval_id: str
    """The approval that it was made from"""
    tool: str
    when: str | None
    """A CEL condition on `args`"""
    args_hash: str | None
    """Without `when`, the only arguments that it covers"""
    scope: Literal["run", "agent", "member", "anyone"]
    """Whose calls it covers: those of one run, of one automation or `agent` label, of one member, or all"""
    requested_by: str | None
    """The member whose calls it covers. The next three hold only within them"""
    automation: str | None
    agent: str | None
    run_id: str | None
    uses: int
    max_uses: int
    expires_at: str
    reason: str | None
    created_by: str
    credential: GrantCredential
    created_at: str
    revoked_by: str | None
    revoked_at: str | None


class ExplanationRulesItem(TypedDict):
    rule: str
    when: str | None
    holds: bool | None
    """Null if its condition was not, or could not be, evaluated"""
    error: NotRequired[str]


class ExplanationGrantsItem(TypedDict):
    id: str
    created_by: str
    why_not: str | None


class Explanation(TypedDict):
    tool: str
    source: Literal["step", "tool_gate", "gateway"]
    member: str
    gate: Literal["pass", "release", "grant", "ask", "deny"]
    """`release` means that a rule approves it, and `grant` that a standing grant does"""
    reason: str
    rule: str | None
    """The rule or the grant that denies or approves it"""
    effect: Literal["read", "write"]
    risk: Literal["low", "normal", "high"]
    quorum: int
    approvers: list[str]
    """Who could decide it"""
    needs_people: str | None
    """Why no rule may approve it, if that is so"""
    obstacle: str | None
    """What would stop it although policy does not, such as bad arguments"""
    depends_on: list[str]
    """Conditions in doubt. The answer takes the stricter side of each"""
    rules: list[ExplanationRulesItem]
    """Each rule that names this tool, in the config’s order"""
    grants: list[ExplanationGrantsItem]
    """If it would ask: each active grant for this tool"""


WaitSummary = TypedDict(
    "WaitSummary",
    {
        "id": str,
        "kind": Literal["timer", "approval", "webhook", "condition"],
        "status": Literal["waiting", "woken", "rejected", "timed_out", "cancelled"],
        "run_id": str | None,
        "goal_id": str | None,
        "automation": str | None,
        "step_id": str,
        "item": int | None,
        "requested_by": str,
        "webhook": str | None,
        "key": str | None,
        "if": str | None,
        "schema": dict[str, Any] | None,
        "approval_id": str | None,
        "decisions": list[str],
        "started_at": str,
        "wake_at": str | None,
        "timeout_at": str | None,
        "on_timeout": Literal["expire", "cancel", "resume", "escalate", "remind"],
        "escalate_to": list[str],
        "escalated_at": str | None,
        "remind_at": str | None,
        "due_at": str | None,
        "ended_at": str | None,
        "ended_by": str | None,
    },
)

Wait = TypedDict(
    "Wait",
    {
        "id": str,
        "kind": Literal["timer", "approval", "webhook", "condition"],
        "status": Literal["waiting", "woken", "rejected", "timed_out", "cancelled"],
        "run_id": str | None,
        "goal_id": str | None,
        "automation": str | None,
        "step_id": str,
        "item": int | None,
        "requested_by": str,
        "webhook": str | None,
        "key": str | None,
        "if": str | None,
        "schema": dict[str, Any] | None,
        "approval_id": str | None,
        "decisions": list[str],
        "started_at": str,
        "wake_at": str | None,
        "timeout_at": str | None,
        "on_timeout": Literal["expire", "cancel", "resume", "escalate", "remind"],
        "escalate_to": list[str],
        "escalated_at": str | None,
        "remind_at": str | None,
        "due_at": str | None,
        "ended_at": str | None,
        "ended_by": str | None,
        "result": dict[str, Any] | None,
    },
)


class TriggerOutcome(TypedDict):
    at: str
    run_id: str | None
    """The run that it started, or that stood in its way"""
    skipped: Literal["overlap", "concurrency", "missed", "paused", "owner", "error"] | None
    detail: str | None


class Firing(TypedDict):
    at: str
    local: str
    """The same moment on the time zone’s clocks"""


class SavedTrigger(TypedDict):
    automation: str
    id: str
    version: int
    owner: str
    """Who saved that version. Its runs are requested by them"""
    definition: Trigger
    paused_by: str | None
    last: TriggerOutcome | None
    next: list[Firing]


class Preview(TypedDict):
    next: list[Firing]


class NodePosition(TypedDict):
    x: float
    """To the right"""
    y: float
    """Downwards"""


class Node(TypedDict):
    description: NotRequired[str]
    """Free text"""
    position: NotRequired[NodePosition]
    """Where an editor draws it"""
    automation: NotRequired[str]
    """The automation to run. It gets those of the goal’s inputs that it declares"""
    transitions: NotRequired[list[str]]
    """With `automation`: the only transitions that it may take"""
    accepts: NotRequired[list[str]]
    """With `automation`: the artifact types that it takes. Default: any"""
    emits: NotRequired[list[str]]
    """With `automation`: the artifact types that it gives. Default: any"""
    wait: NotRequired[WaitSpec]
    """A wait, written as in a step. It passes its incoming artifact on"""
    terminal: NotRequired[Literal["complete", "pause", "fail"]]
    """`complete` and `fail` end the goal. `pause` parks it for review"""
    artifact_type: NotRequired[str]
    """With `terminal`: the type of the final artifact, which is then required"""


class ArtifactContract(TypedDict):
    type: NotRequired[str]
    """The type that the artifact must have"""
    schema: NotRequired[dict[str, Any]]
    """A JSON Schema for the artifact’s `value`"""
    required: NotRequired[bool]
    """If false, an artifact is checked only when there is one. Default: true"""


class EdgeApproval(TypedDict):
    quorum: NotRequired[int]
    """How many different members must approve. Default: 1"""
    approvers: NotRequired[list[str]]
    """Members and `group:` names. Default: all who may decide"""
    exclude_requester: NotRequired[bool]
    """Whoever started the run may not decide"""
    expires_after: NotRequired[str]
    """When it expires undecided. Default: 3d"""
    escalate_after: NotRequired[str]
    """When to tell `escalate_to` that this is still open"""
    remind_every: NotRequired[str]
    """How often chat reminds those who have not voted"""
    escalate_to: NotRequired[list[str]]
    """Who else is told. It gives them no vote"""
    title: NotRequired[str]
    """What people are asked"""


Edge = TypedDict(
    "Edge",
    {
        "from": str,
        "transition": str,
        "to": str,
        "artifact": NotRequired[ArtifactContract],
        "approval": NotRequired[EdgeApproval],
    },
)


class GoalPolicy(TypedDict):
    max_tokens: NotRequired[int]
    """Input and output together"""
    max_cost: NotRequired[float]
    """In the currency of the models’ prices"""
    max_hops: NotRequired[int]
    """The root is hop 0, and a terminal takes none. Default: 100"""
    deadline: NotRequired[str]
    """From the goal’s start"""
    on_limit: NotRequired[Literal["pause_for_review", "fail"]]
    """Ask for a raise, or fail. Default: pause_for_review"""


class Orchestration(TypedDict):
    name: str
    """Letters, digits, `_`, `-`, `.` and `@`"""
    description: NotRequired[str]
    """Free text"""
    root: str
    """The node at which a goal starts"""
    nodes: dict[str, Node]
    """Each has exactly one of `automation`, `wait` and `terminal`"""
    edges: list[Edge]
    """Cycles are legal. No edge leaves a terminal"""
    policy: NotRequired[GoalPolicy]
    """The limits of each goal"""


class GraphProblem(TypedDict):
    path: list[str | float]
    """Keys and list positions that lead to the mistake"""
    message: str
    suggestion: NotRequired[str]
    line: NotRequired[int]
    column: NotRequired[int]
    code: Literal[
        "invalid_document",
        "invalid_node_id",
        "duplicate_node_id",
        "invalid_max_hops",
        "invalid_policy",
        "missing_root",
        "root_is_terminal",
        "missing_terminal",
        "unreachable_node",
        "no_terminal_path",
        "missing_outgoing_transition",
        "invalid_node",
        "invalid_allowed_transition_key",
        "invalid_wait",
        "invalid_expression",
        "missing_automation",
        "automation_authority_denied",
        "stale_reference",
        "unpriced_model",
        "invalid_edge",
        "unknown_edge_node",
        "invalid_transition_key",
        "duplicate_transition_key",
        "unknown_transition_key",
        "terminal_has_outgoing_edge",
        "invalid_artifact_type",
        "invalid_artifact_schema",
        "source_artifact_mismatch",
        "target_artifact_mismatch",
        "invalid_approval",
        "unhandled_transition",
        "never_ends",
        "no_matching_edge",
        "artifact_required",
        "artifact_type_mismatch",
        "artifact_schema_mismatch",
    ]
    node: NotRequired[str]
    edge: NotRequired[int]
    """Its position in `edges`, from 0"""


class SavedOrchestration(TypedDict):
    name: str
    revision: int
    valid: bool
    problems: list[GraphProblem]
    """Each blocks publishing"""
    warnings: list[GraphProblem]
    """Where a goal would stop and wait to be moved on"""


class OrchestrationDraft(TypedDict):
    name: str
    description: str | None
    status: Literal["draft", "published", "archived"]
    revision: int
    """Counts the draft’s changes. Send it as `If-Match`"""
    version: int | None
    """The latest published version"""
    created_by: str
    """Its owner"""
    created_at: str
    updated_by: str
    updated_at: str
    definition: Orchestration
    pins: dict[str, int]
    """The version of each automation, by its name"""
    source: str
    """The text as it was saved, with its comments"""


class OrchestrationSummary(TypedDict):
    name: str
    description: str | None
    status: Literal["draft", "published", "archived"]
    revision: int
    """Counts the draft’s changes. Send it as `If-Match`"""
    version: int | None
    """The latest published version"""
    created_by: str
    """Its owner"""
    created_at: str
    updated_by: str
    updated_at: str


class Validation(TypedDict):
    valid: bool
    problems: list[GraphProblem]
    """Each blocks publishing"""
    warnings: list[GraphProblem]
    """Where a goal would stop and wait to be moved on"""


class OrchestrationVersion(TypedDict):
    name: str
    version: int
    revision: int
    """Of the draft that it was made from"""
    hash: str
    """SHA-256 of its definition and pins"""
    published_by: str
    published_at: str
    definition: Orchestration
    pins: dict[str, int]
    """The version of each automation, by its name"""


class DryRun(TypedDict):
    allowed: bool
    edge: Edge | None
    """Null when none matches"""
    target: Node | None
    automation_version: int | None
    """The version that the target would run"""
    needs_approval: bool
    problems: list[GraphProblem]


class AutomationReference(TypedDict):
    automation: str
    nodes: list[str]
    status: Literal["fresh", "stale", "unpinned", "missing"]
    pinned_version: int | None
    latest_version: int | None


class ReferenceReport(TypedDict):
    stale: bool
    """Whether any automation has a newer version than its pin"""
    items: list[AutomationReference]
    next_cursor: None


class OrchestrationVersionSummary(TypedDict):
    name: str
    version: int
    revision: int
    """Of the draft that it was made from"""
    hash: str
    """SHA-256 of its definition and pins"""
    published_by: str
    published_at: str


class OrchestrationChange(TypedDict):
    part: Literal["setting", "node", "edge", "pin"]
    id: str
    """A key, a node, an edge as `from:transition`, or an automation"""
    change: Literal["added", "removed", "changed"]
    before: Any
    after: Any


OrchestrationComparison = TypedDict(
    "OrchestrationComparison",
    {
        "from": int,
        "to": int | None,
        "changes": list[OrchestrationChange],
    },
)


class Note(TypedDict):
    id: str
    scope: str
    """`private` (shown as `member:NAME`), `department:NAME` or `tenant`"""
    title: str | None
    text: str
    origin: str | None
    source_ids: list[str]
    """The notes that this summary replaced"""
    created_by: str
    created_at: str


class FoundNotes(TypedDict):
    items: list[Note]
    """Best first"""
    scopes_queried: list[str]
    mode: Literal["keyword", "hybrid"]
    """`keyword` if no embedding model is set, or it failed"""


class KnowledgeStatusBasesItem(TypedDict):
    name: str
    reachable: bool
    error: NotRequired[str]


class KnowledgeStatusEmbeddings(TypedDict):
    model: str
    reachable: bool
    error: NotRequired[str]
    is_indexing: bool
    """Some text can so far be found only by keyword"""


class KnowledgeStatus(TypedDict):
    ok: bool
    """Whether everything below is reachable"""
    bases: list[KnowledgeStatusBasesItem]
    embeddings: KnowledgeStatusEmbeddings | None
    """Null if search is by keyword"""


class Collection(TypedDict):
    name: str
    title: str
    departments: list[str] | None
    """Null if every member sees it"""
    documents: int


class DocumentSummary(TypedDict):
    collection: str
    slug: str
    title: str
    format: Literal["markdown", "text", "html", "pdf"]
    characters: int
    updated_by: str
    updated_at: str


class KbDocument(TypedDict):
    collection: str
    slug: str
    title: str
    format: Literal["markdown", "text", "html", "pdf"]
    characters: int
    updated_by: str
    updated_at: str
    text: str
    """For HTML and PDF, the text that was read from the file"""


class FoundPassagesItemsItem(TypedDict):
    collection: str
    slug: str
    title: str
    text: str


class FoundPassages(TypedDict):
    items: list[FoundPassagesItemsItem]
    """Best first"""
    mode: Literal["keyword", "hybrid"]
    """`keyword` if no embedding model is set, or it failed"""


class GroundedReply(TypedDict):
    outcome: Literal["answered", "unsupported", "unfetchable", "unavailable"]
    text: str
    """The whole reply or refusal, safe to show in a channel"""
    sentences: list[str]
    sources: list[str]
    """Titles, never paths or ids"""
    tools_used: list[str]


class TurnLink(TypedDict):
    label: str
    url: str


class Turn(TypedDict):
    conversation_id: str
    number: int
    """Counts from 1"""
    status: Literal["queued", "working", "waiting", "answered", "failed"]
    """`waiting` is for an approval"""
    handled_as: Literal["answer", "grounded_answer", "draft", "plan", "command"] | None
    text: str
    reply: str | None
    link: TurnLink | None
    run_id: str | None
    draft_id: str | None
    plan_id: str | None
    approval_ids: list[str]
    received_at: str
    answered_at: str | None


class Origin(TypedDict):
    platform: Literal["slack", "discord", "telegram", "api"]
    channel: str | None
    """A room’s id, or `@` and an account for direct messages"""
    thread: str | None


class Conversation(TypedDict):
    id: str
    origin: Origin
    requested_by: str
    """A member, or `guest@PLATFORM.ID`"""
    is_guest: bool
    context: str | None
    """The source of tools that `/mcp` selected"""
    turns: int
    consolidated: int
    """How many of its turns have been dealt with for memory"""
    started_at: str
    active_at: str


class GovernanceReceiptRequest(TypedDict):
    platform: Literal["slack", "discord", "telegram", "api"]
    channel: str | None
    """A room’s id, or `@` and an account for direct messages"""
    thread: str | None
    message_id: str | None
    text_hash: str
    received_at: str


class GovernanceReceiptPrincipalCredential(TypedDict):
    id: str
    """A token’s or a session’s id, `admin-token`, `channel:{platform}:{user id}`, or `none` when authentication is off"""
    created_by: str | None
    """Who made the token, or the session’s link"""


class GovernanceReceiptPrincipal(TypedDict):
    member: str
    role: Literal["agent", "viewer", "approver", "operator", "admin"] | None
    """Null for a guest"""
    departments: list[str]
    credential: GovernanceReceiptPrincipalCredential


class GovernanceReceiptMemory(TypedDict):
    scopes_queried: list[str]
    """`tenant`, `department:NAME` and `member:NAME`"""
    returned: list[str]
    hidden_by_scope: int
    """How many notes lie outside those scopes"""


class GovernanceReceiptTools(TypedDict):
    offered: list[str]
    hidden_by_scope: list[str]
    used: list[str]
    blocked_by_approval: list[str]
    """Proposed, and stopped at an approval that has not released them"""


class GovernanceReceiptPolicyDecisionsItem(TypedDict):
    tool: str
    decision: Literal["allowed", "released_by_rule", "approval_required", "refused"]
    args_hash: str


class GovernanceReceiptApprovalsItem(TypedDict):
    id: str
    tool: str
    status: str


class GovernanceReceipt(TypedDict):
    conversation_id: str
    turn: int
    run_id: str | None
    handled_as: Literal["answer", "grounded_answer", "draft", "plan", "command"] | None
    status: Literal["queued", "working", "waiting", "answered", "failed"]
    """`waiting` is for an approval"""
    request: GovernanceReceiptRequest
    principal: GovernanceReceiptPrincipal
    tenant: str
    profile: Literal["operator", "trusted_team", "public_demo"]
    memory: GovernanceReceiptMemory
    tools: GovernanceReceiptTools
    policy_decisions: list[GovernanceReceiptPolicyDecisionsItem]
    approvals: list[GovernanceReceiptApprovalsItem]
    sources: list[str]
    """The titles of the documents that were quoted"""
    redacted: bool
    """A secret of the config was taken out of the reply"""
    reply_hash: str | None
    hash: str
    """Of the fields above. It is the `args_hash` of a receipt in the signed chain"""
    text: str | None
    """The request. Null except to its sender and to admins"""
    reply: str | None
    """What the sender was shown. Null except to them and to admins"""


class ChannelStatus(TypedDict):
    platform: Literal["slack", "discord", "telegram", "relay"]
    status: Literal["ok", "failing"]
    """Whether the platform answered, within the last half minute"""
    detail: str
    default_channel: str | None
    profile: Literal["operator", "trusted_team", "public_demo"] | None
    """Null for the relay, which carries only approvals"""
    tools: list[str] | None
    """The patterns that narrow the profile, if any do"""
    guest_tools: list[str]
    grounding: Literal["off", "strict"]
    members: int
    """How many have an account there"""
    allows_guests: bool
    converses: bool
    """False until an admin sets up a model"""
    backlog: int
    """Destinations with posts still to deliver"""


class DraftSchedule(TypedDict):
    cron: NotRequired[str]
    every: NotRequired[str]
    words: str
    """What was understood, in plain words"""


class DraftNextItem(TypedDict):
    at: str
    local: str


class Draft(TypedDict):
    id: str
    status: Literal["collecting", "preview_ready", "applied", "cancelled", "expired"]
    requested_by: str
    origin: Origin
    """Where it was asked for, and where its automation reports"""
    conversation_id: str | None
    goal: str | None
    schedule: DraftSchedule | None
    timezone: str | None
    """Null stands for UTC, when the member has none and has named none"""
    profile: Literal["operator", "trusted_team", "public_demo"]
    tools: list[str]
    """All that its automation may call"""
    question: str | None
    """The one thing that it asks now"""
    message: str
    """What to show the person: the question, the preview or the outcome"""
    next: list[DraftNextItem]
    """The next firings"""
    automation: str | None
    """Once it is applied"""
    created_at: str
    updated_at: str
    expires_at: str


class PlannerSessionMessagesItem(TypedDict):
    questions: list[str]
    text: str
    actor: str
    at: str


class PlannerSessionBlockedCapabilitiesItem(TypedDict):
    tool: str
    cause: Literal["not_allowed", "denied", "missing"]
    """Outside the requester’s or the channel’s bounds, denied by policy, or not in the catalogue"""
    reason: str


class PlannerSessionApplied(TypedDict):
    name: str
    version: int
    by: str
    at: str


class PlannerSession(TypedDict):
    id: str
    mode: Literal["workflow_planning"]
    status: Literal["planning", "clarifying", "ready", "failed", "applied", "cancelled"]
    """`clarifying` waits for answers, and `ready` for a review"""
    request: str
    source_platform: Literal["slack", "discord", "telegram", "api"]
    source_channel: str | None
    requesting_actor: str
    created_by_agent: bool
    """A conversation’s agent passed the request on"""
    linked_channel_session_id: str | None
    """The conversation that it came from"""
    draft_id: str | None
    """Changes with each draft"""
    revision: int
    """How many drafts there have been"""
    summary: str | None
    questions: list[str]
    messages: list[PlannerSessionMessagesItem]
    known_requirements: list[str]
    missing_requirements: list[str]
    allowed_tools: list[str]
    """What the requester and the channel allow"""
    granted_tools: list[str]
    """What an approval has added, for this plan alone"""
    required_tools: list[str]
    blocked_tools: list[str]
    blocked_capabilities: list[PlannerSessionBlockedCapabilitiesItem]
    approval_status: Literal[
        "not_required", "pending", "approved", "rejected", "reworked", "superseded", "expired", "cancelled"
    ]
    """Of the request for blocked tools"""
    approval_id: str | None
    docs_mcp_enabled: bool
    validation_state: Literal["incomplete", "valid", "blocked", "needs_approval"]
    problems: list[Problem]
    """What the validator still finds, if repairs did not help"""
    automation: Automation | None
    yaml: str | None
    preview: Plan | None
    """Each step, with the gate that it will meet"""
    error: str | None
    run_ids: list[str]
    """The model’s runs"""
    applied: PlannerSessionApplied | None
    review_url: str
    created_at: str
    updated_at: str


class GetAbilitiesAnswerCredential(TypedDict):
    id: str
    """A token’s or a session’s id, `admin-token`, `channel:{platform}:{user id}`, or `none` when authentication is off"""
    created_by: str | None
    """Who made the token, or the session’s link"""


class GetAbilitiesAnswer(TypedDict):
    member: str
    role: Literal["agent", "viewer", "approver", "operator", "admin"]
    credential: GetAbilitiesAnswerCredential
    capabilities: list[
        Literal[
            "read",
            "approval.decide",
            "automation.write",
            "run.start",
            "run.control",
            "orchestration.write",
            "orchestration.approve",
            "orchestration.resolve_wait",
            "knowledge.write",
        ]
    ]
    may_run: list[str]


class SignInLink(TypedDict):
    id: str
    member: str
    expires_at: str
    url: str
    """It works once. Treat it as a password until then"""


class Session(TypedDict):
    id: str
    member: str
    created_by: str
    """Who made its link"""
    created_with: str
    """The credential that made its link. Revoking that token ends the session"""
    created_in_session: str | None
    """The session that made it, if one did"""
    created_at: str
    started_at: str | None
    """Null until its link is spent"""
    expires_at: str
    ended_at: str | None
    suspended_at: str | None
    """Set from a restore until an admin confirms it"""


class Goal(TypedDict):
    id: str
    orchestration: str
    version: int
    objective: str
    status: Literal["active", "waiting", "awaiting_transition", "paused", "completed", "failed", "cancelled", "expired"]
    reason: str | None
    """Why it stands still, or why it ended"""
    node: str
    hops: int
    """The root is hop 0, and a terminal takes none"""
    run_id: str | None
    """The run of its latest node, if that has one"""
    wait_id: str | None
    """The wait of its latest node, if that is one"""
    spend: Spend
    created_by: str
    """Who started it. Its runs run as this member"""
    started_at: str
    ended_at: str | None
    deadline_at: str | None


class GoalProjectionNodesValue(TypedDict):
    state: Literal[
        "running", "waiting", "timer_wait", "approval", "external_wait", "paused", "completed", "failed", "cancelled"
    ]
    visits: int
    run_id: str | None
    wait_id: str | None


class GoalProjection(TypedDict):
    cursor: int
    """The last event that it reflects"""
    at: str | None
    status: Literal["active", "waiting", "awaiting_transition", "paused", "completed", "failed", "cancelled", "expired"]
    node: str | None
    hops: int
    spend: Spend
    nodes: dict[str, GoalProjectionNodesValue]
    """Each node that it has reached, as of its latest visit"""
    edges: dict[str, int]
    """How often each edge was crossed, by its position in `edges`"""


class GoalGraph(TypedDict):
    definition: Orchestration
    pins: dict[str, int]
    """The version of each automation, by its name"""
    state: GoalProjection


class GoalBudgets(TypedDict):
    tokens: int
    cost: float
    max_tokens: NotRequired[int]
    """Input and output together"""
    max_cost: NotRequired[float]
    """In the currency of the models’ prices"""
    hops: int
    max_hops: int
    deadline_at: str | None
    on_limit: Literal["pause_for_review", "fail"]


class RecoveryActionsItem(TypedDict):
    action: Literal["pause", "resume", "cancel", "retry", "rerun", "decide", "resolve", "transition"]
    description: str
    allowed: bool
    """Whether the caller may"""
    approval_id: NotRequired[str]
    wait_id: NotRequired[str]
    transition: NotRequired[str]


class Recovery(TypedDict):
    status: Literal["active", "waiting", "awaiting_transition", "paused", "completed", "failed", "cancelled", "expired"]
    reason: str | None
    """Why it stands still, or why it ended"""
    actions: list[RecoveryActionsItem]


class GoalRunError(TypedDict):
    status: Literal["failed", "rejected", "expired"]
    step: str | None
    message: str


class GoalRun(TypedDict):
    id: str
    automation: str
    version: int
    status: Literal["running", "waiting", "paused", "succeeded", "failed", "rejected", "expired", "cancelled"]
    requested_by: str
    trigger: str | None
    """The trigger that started it, if one did"""
    goal_id: str | None
    queued: bool
    """It waits for an earlier run with the same concurrency key"""
    started_at: str
    ended_at: str | None
    error: GoalRunError | None
    """What stopped the run"""
    spend: Spend
    node: str
    hop: int
    handoff_id: str | None
    """The handoff that led to it"""


Handoff = TypedDict(
    "Handoff",
    {
        "id": str,
        "goal_id": str,
        "status": Literal["pending_approval", "approved", "consumed", "rejected", "expired", "cancelled"],
        "from": str,
        "transition": str,
        "to": str,
        "edge": int,
        "hop": int,
        "source_run_id": str | None,
        "source_wait_id": str | None,
        "next_run_id": str | None,
        "approval_id": str | None,
        "artifact": Artifact | None,
        "emitted_by": str | None,
        "emitted_at": str,
    },
)


class GoalArtifact(TypedDict):
    type: str
    """Its kind, which edges and nodes may require"""
    value: NotRequired[Any]
    """Its content"""
    path: NotRequired[str]
    """A file, relative to the workspace"""
    digest: NotRequired[str]
    """The file’s SHA-256, which is checked. Default: worked out"""
    handoff_id: str
    node: str
    hop: int
    at: str


class Event(TypedDict):
    seq: int
    """Counts from 1 with no gaps, and is the cursor"""
    type: str
    at: str
    actor: str | None
    """A member, `policy`, or null when the run or the clock did it"""
    run_id: NotRequired[str]
    goal_id: NotRequired[str]
    approval_id: NotRequired[str]
    data: dict[str, Any]
    """Ids and hashes, never arguments or results"""


class ReceiptVotesItemCredential(TypedDict):
    id: str
    """A token’s or a session’s id, `admin-token`, `channel:{platform}:{user id}`, or `none` when authentication is off"""
    created_by: str | None
    """Who made the token, or the session’s link"""


class ReceiptVotesItem(TypedDict):
    member: str
    decision: str
    choice: NotRequired[str]
    credential: ReceiptVotesItemCredential
    at: str


class ReceiptEdit(TypedDict):
    from_approval_id: str
    from_args_hash: str
    to_approval_id: str
    to_args_hash: str


class ReceiptSignature(TypedDict):
    key_id: str
    value: str
    """Ed25519 of `hash`, in base64"""


class Receipt(TypedDict):
    decision: str
    """approve, reject, rework, edit, policy_approve, expire, cancel, deny, grant, revoke or govern"""
    status: str
    """The approval’s status, or `denied`, `granted` or `revoked`"""
    actor: str | None
    approval_id: NotRequired[str]
    source: str
    """What asked: an approval’s source, `notify`, `grant` or `conversation`"""
    run_id: str | None
    goal_id: NotRequired[str]
    automation: str | None
    step_id: str | None
    agent: NotRequired[str]
    item: int | None
    requested_by: str
    tool: str
    args_hash: str
    risk: Literal["low", "normal", "high"]
    quorum: int
    votes: list[ReceiptVotesItem]
    choice: NotRequired[str]
    value_hash: NotRequired[str]
    rule: NotRequired[str]
    rule_reason: NotRequired[str]
    reason_hash: NotRequired[str]
    """People may quote arguments in a reason, so only its hash is kept here"""
    edit: NotRequired[ReceiptEdit]
    seq: int
    at: str
    tenant: str
    previous: str | None
    """The hash of the receipt before"""
    hash: str
    """SHA-256 of every other field but `signature`, as RFC 8785 JSON"""
    signature: NotRequired[ReceiptSignature]
    """On the last receipt of each commit. The chain extends it to those before"""


class VerifyReceiptsAnswer1(TypedDict):
    valid: Literal[True]
    receipts: int
    tenant: str
    exported_at: str


class VerifyReceiptsAnswer2(TypedDict):
    valid: Literal[False]
    row: int
    error: str


class ListReceiptKeysAnswerItem(TypedDict):
    key_id: str
    public_key: str
    """PEM"""


class IdentityCredential(TypedDict):
    id: str
    """A token’s or a session’s id, `admin-token`, `channel:{platform}:{user id}`, or `none` when authentication is off"""
    created_by: str | None
    """Who made the token, or the session’s link"""


class Identity(TypedDict):
    member: str
    role: Literal["agent", "viewer", "approver", "operator", "admin"]
    credential: IdentityCredential


class CreateTokenAnswer(TypedDict):
    id: str
    member: str
    created_by: str
    created_with: str | None
    """The token that made it, directly or through a session"""
    created_in_session: str | None
    """The session that made it, if one did"""
    created_at: str
    revoked_at: str | None
    suspended_at: str | None
    """Set from a restore until an admin confirms it"""
    token: str


class Token(TypedDict):
    id: str
    member: str
    created_by: str
    created_with: str | None
    """The token that made it, directly or through a session"""
    created_in_session: str | None
    """The session that made it, if one did"""
    created_at: str
    revoked_at: str | None
    suspended_at: str | None
    """Set from a restore until an admin confirms it"""


class McpLogin(TypedDict):
    server: str
    status: Literal["logged_in", "logged_out", "failed", "suspended"]
    detail: str | None
    """Why a login no longer holds, and what to do"""
    scope: str | None
    logged_in_by: str | None
    """Null when Tollgate logged in by itself, with client credentials"""
    logged_in_at: str | None
    expires_at: str | None
    """Of the present access token, which is renewed when it is next needed"""


class StartedMcpLogin(TypedDict):
    authorization_url: str | None
    """For a person to open. Null if the login needed nobody"""
    expires_at: str | None


class ImportResultAdded(TypedDict):
    handoff: int
    session: int
    event: int


class ImportResult(TypedDict):
    digest: str
    """Of the file’s text as UTF-8"""
    name: str
    added: ImportResultAdded
    known: int
    """Records that had been imported before, with the same content"""
    imported_by: str
    imported_at: str
    replayed: bool
    """The same text had been imported before, and nothing was added"""


class ImportAdded(TypedDict):
    handoff: int
    session: int
    event: int


class Import(TypedDict):
    digest: str
    """Of the file’s text as UTF-8"""
    name: str
    added: ImportAdded
    known: int
    """Records that had been imported before, with the same content"""
    imported_by: str
    imported_at: str


class ImportedRecord(TypedDict):
    kind: Literal["handoff", "session", "event"]
    id: str
    run_id: str | None
    """As the record names it. It is no run of this server"""
    imported: Literal[True]
    import_digest: str
    record: dict[str, Any]
    """As it was in the file. Nothing in it is acted on"""


class SuspendedItem(TypedDict):
    kind: Literal["token", "session", "link", "grant", "trigger", "mcp_login"]
    id: str
    """For a trigger, `trigger:{automation}/{id}`. For an MCP login, `mcp:{server}`"""
    member: str | None
    """Whose authority it carries"""
    description: str
    created_at: str | None


class Sweep(TypedDict):
    events: int
    snapshots: int
    runs: int
    """Not counting those that went with their goal"""
    goals: int
    approvals: int
    """Those that belonged to no run or goal"""
    grants: int
    notes: int
    idempotency_keys: int


class SealingStatusKeysItem(TypedDict):
    version: int
    status: Literal["pending", "current", "retiring"]
    master: str
    """The master key that wraps it"""
    created_at: str


class SealingStatusRotation(TypedDict):
    stage: Literal["distributing", "resealing"]
    waiting_for: int
    """Live processes that have not unwrapped the new key"""
    table: str | None
    """The one being resealed"""
    resealed: int
    """Values so far"""
    unreadable: int
    """Values that did not open, and were left as they were"""


class SealingStatus(TypedDict):
    sealed: bool
    master: str | None
    """The master key that the answering process is set to use"""
    search: Literal["encrypted_rerank", "plaintext_pgvector", "disabled"] | None
    keys: list[SealingStatusKeysItem]
    rotation: SealingStatusRotation | None


class Error(TypedDict):
    type: str
    title: str
    status: int
    detail: str
    problems: NotRequired[list[GraphProblem | Problem]]
    current_status: NotRequired[str]
    """With a 409: the status of what the request would have changed"""
    current_revision: NotRequired[int]
    winning_decision: NotRequired[WinningDecision]


class RetryRun(TypedDict):
    version: NotRequired[Literal["latest"]]
    """Continue on the latest version. Default: the run’s own"""
    from_step: NotRequired[str]
    """Run this step and the steps that depend on it again, even if they succeeded"""


class Decision(TypedDict):
    decision: Literal["approve", "reject", "rework"]
    reason: NotRequired[str | None]
    """Required for rework, where it is the feedback, and for a question, where it is the answer"""
    args: NotRequired[dict[str, Any]]
    """With approve: the whole arguments to run instead"""
    choice: NotRequired[str]
    value: NotRequired[Any]
    """What goes with the choice, such as the step’s result with `mark_done`"""


class ApprovalRequest(TypedDict):
    title: str
    summary: NotRequired[str]
    args: dict[str, Any]
    """Exactly what is to be approved"""
    tool: NotRequired[str]
    """The name by which `tools` rules and chat routes know it. Default: `external`"""
    risk: NotRequired[Literal["low", "normal", "high"]]
    approval: NotRequired[ApprovalRequestApproval]
    agent: NotRequired[str]
    run_id: NotRequired[str]
    """Your own name for the work that asks"""
    callback: NotRequired[ApprovalRequestCallback1 | ApprovalRequestCallback2]
    """Told once it is settled"""


class GateRequest(TypedDict):
    agent: NotRequired[str]
    """What the caller calls itself. It proves nothing"""
    run_id: NotRequired[str]
    """The caller’s own name for its session or run"""
    tool: str
    args: NotRequired[dict[str, Any]]
    wait: NotRequired[float]
    """Seconds to hold the request while people decide"""


class NewGrant(TypedDict):
    approval_id: str
    """It gives the tool and the scope. If it is pending, it is approved too"""
    when: NotRequired[str]
    """A CEL condition on `args`; \"true\" covers any. Default: only the approval’s own arguments"""
    scope: NotRequired[Literal["run", "agent", "member", "anyone"]]
    """Default: `run`, or `agent` if the call names no run"""
    expires_after: NotRequired[str]
    max_uses: NotRequired[int]
    reason: NotRequired[str]


class PolicyQuestion(TypedDict):
    tool: str
    args: NotRequired[dict[str, Any]]
    """Without them, conditions are listed and not evaluated"""
    source: NotRequired[Literal["step", "tool_gate", "gateway"]]
    """Default: `tool_gate` for an agent or a tool that no step can call, else `step`"""
    member: NotRequired[str]
    """Who makes the call. Default: you"""
    automation: NotRequired[str]
    step: NotRequired[str]
    """With `automation`: what this saved step asks for is counted too"""
    agent: NotRequired[str]
    run_id: NotRequired[str]


class Resolution(TypedDict):
    payload: NotRequired[Any]
    """A condition’s payload, or what stands in for a delivery’s body"""


class Confirmation(TypedDict):
    ids: NotRequired[list[str]]
    """The items to confirm"""
    all: NotRequired[bool]
    """Instead of `ids`: every item that is still suspended"""
