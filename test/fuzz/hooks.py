"""Gives most generated requests real ids, so that they get past a 404 and into the services."""

import json
import os
import random
from urllib.request import urlopen

import schemathesis

luck = random.Random(os.environ["FUZZ_SEED"])
targets = {}


def operation_id(case):
    return case.operation.definition.raw["operationId"]


def target_of(case):
    """A request that would succeed, made by the same rules that the test of access uses."""
    name = operation_id(case)
    if name not in targets:
        with urlopen(f"{os.environ['FUZZ_TARGETS']}?{name}") as answer:
            targets[name] = json.load(answer)
    return targets[name]


def blend(generated, real):
    """Keeps what is generated, but for some fields of a real request."""
    if not isinstance(generated, dict) or not isinstance(real, dict):
        return generated
    return generated | {name: value for name, value in real.items() if luck.random() < 0.7}


def hurry(fields):
    """A valid `wait` would hold the request for minutes."""
    if isinstance(fields, dict) and "wait" in fields:
        try:
            if 0 < float(fields["wait"]) <= 600:
                fields["wait"] = 0
        except TypeError, ValueError, OverflowError:
            pass


@schemathesis.hook
def before_load_schema(context, document):
    """The generator cannot build text from these Unicode classes, so it gets them as ranges, or not at all."""
    text = json.dumps(document)
    controls = r"\\x00-\\x1f\\x7f-\\x9f"
    for name, ranges in {"C": controls, "Cc": controls, "Cs": "", "Z": " ", "Zl": "", "Zp": ""}.items():
        text = text.replace(rf"\\p{{{name}}}", ranges)
    document.update(json.loads(text))


@schemathesis.hook
def before_call(context, case, kwargs):
    target = target_of(case)
    case.headers = dict(case.headers or {}) | {"Authorization": f"Bearer {target['token']}"}
    if luck.random() < 0.8:
        case.path_parameters = (case.path_parameters or {}) | target["parameters"]
        case.query = blend(case.query or {}, target.get("query"))
        case.body = blend(case.body, target.get("body"))
    if operation_id(case) == "gateToolCall" and isinstance(case.body, dict):
        case.body.setdefault("wait", 0)
    hurry(case.body)
    hurry(case.query)


@schemathesis.hook
def after_call(context, case, response):
    if response.status_code >= 300 or case.method.upper() != case.operation.method.upper():
        return
    with open("succeeded", "a") as succeeded:
        print(operation_id(case), file=succeeded)
    # A change may have used its target up: an approval is decided only once.
    if case.method.upper() != "GET":
        targets.pop(operation_id(case), None)
