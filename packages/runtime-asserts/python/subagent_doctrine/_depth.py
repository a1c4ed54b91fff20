"""Who may spawn. Spawns are counted in the same files as in Node."""

from __future__ import annotations

import os
from collections.abc import Callable

from ._credentials import credential_test
from ._scope import DoctrineViolation, Scope, config, emit, enforce, handoff, own_scope

_TICKET_BYTES = 36

_Use = Callable[[str, int], bool]

open_claims: dict[str | None, Scope] = {}


def _exchange_file(owner: str | None, kind: str) -> str:
    return os.path.join(handoff()["exchange"], f"{owner or 'orchestrator'}.{kind}")


def _has_slot(file: str, total: int) -> bool:
    return (os.path.getsize(file) if os.path.exists(file) else 0) // _TICKET_BYTES < total


def _take_slot(file: str, total: int) -> bool:
    """Each taker appends a ticket, and the first `total` tickets win."""
    ticket = _new_id().encode()
    os.makedirs(os.path.dirname(file), mode=0o700, exist_ok=True)
    with open(file, "ab") as tickets:
        tickets.write(ticket)
    with open(file, "rb") as tickets:
        return ticket in tickets.read(total * _TICKET_BYTES)


def refusal(use: _Use = _has_slot) -> DoctrineViolation | None:
    return _level_refusal() or _leaf_refusal(use) or _total_refusal(use)


def claim() -> Scope:
    # Looking comes first, so that a spawn which one count refuses is not added to the other.
    parent, violation = own_scope(), refusal() or refusal(_take_slot)
    if violation:
        if config("enforce"):
            emit(parent, "spawn.refused", code=violation.code)
        enforce(violation)
    child = Scope(_new_id(), parent.id, parent.depth + 1)
    emit(child, "subagent.spawned", route="process")
    return child


def claim_for_later() -> Scope:
    child = claim()
    open_claims[child.id] = child
    return child


def use_claim(child_id: str | None) -> Scope:
    """Uses up the open claim with this id, or the oldest one when there is no id, or else makes a claim."""
    return open_claims.pop(child_id or next(iter(open_claims), ""), None) or claim()


def announce(intent: str, leaves: int | None) -> None:
    scope, total = own_scope(), config("depth")["maxLeaves"] if leaves is None else leaves
    violation = _level_refusal() or _plan_refusal(intent, total)
    if violation:
        enforce(violation)
    elif scope.depth < config("depth")["limit"] or _write_once(_exchange_file(scope.id, "fan-out"), str(total)):
        told = "(withheld: it holds a credential)" if credential_test([], os.environ)(intent) else intent
        emit(scope, "fanout.announced", intent=told, leaves=total)


def _plan_refusal(intent: object, total: object) -> DoctrineViolation | None:
    most = config("depth")["maxLeaves"]
    if not isinstance(intent, str) or not intent.strip():
        return DoctrineViolation("FAN_OUT_LIMIT", "A fan-out needs an intent that says why.")
    if most == 0:
        return DoctrineViolation("FAN_OUT_LIMIT", 'No fan-out is allowed: "depth.maxLeaves" is 0.')
    if type(total) is not int or not 1 <= total <= most:
        return DoctrineViolation("FAN_OUT_LIMIT", f"A fan-out has from 1 to {most} leaves, not {total!r}.")
    return None


def _leaf_refusal(use: _Use) -> DoctrineViolation | None:
    scope = own_scope()
    if scope.depth < config("depth")["limit"]:
        return None
    try:
        with open(_exchange_file(scope.id, "fan-out"), encoding="ascii") as announcement:
            total = int(announcement.read())
    except FileNotFoundError:
        advice = "Return the extra work to the orchestrator, or call announce_fan_out() first."
        return DoctrineViolation("DEPTH_LIMIT", f"Level {scope.depth} may not spawn. {advice}")
    if use(_exchange_file(scope.id, "leaves"), total):
        return None
    return DoctrineViolation("FAN_OUT_LIMIT", f"This subagent has started all {total} of its announced leaves.")


def _total_refusal(use: _Use) -> DoctrineViolation | None:
    total = config("limits").get("total")
    if total is None or use(_exchange_file(None, "total"), total):
        return None
    return DoctrineViolation("SPAWN_LIMIT", f'This run has started all {total} subagents that "limits.total" allows.')


def _level_refusal() -> DoctrineViolation | None:
    scope, depth = own_scope(), config("depth")
    if scope.bad_depth is not None:
        rule = f"{depth['env']} must be a whole number, {depth['orchestrator']} or more"
        return DoctrineViolation("BAD_DEPTH", f"{rule}, not {scope.bad_depth!r}.")
    if scope.depth > depth["limit"]:
        return DoctrineViolation("DEPTH_LIMIT", f"Level {scope.depth} is a leaf, and a leaf never spawns.")
    if depth["limit"] == depth["orchestrator"]:
        return DoctrineViolation("DEPTH_LIMIT", 'No spawn is allowed: "depth.limit" is the orchestrator\'s own level.')
    return None


def _write_once(file: str, text: str) -> bool:
    """A link appears whole and fails if the name is taken, so no reader meets a half-written file."""
    draft = f"{file}-{_new_id()}"
    os.makedirs(os.path.dirname(file), mode=0o700, exist_ok=True)
    with open(draft, "w", encoding="ascii") as output:
        output.write(text)
    try:
        os.link(draft, file)
    except FileExistsError:
        return False
    finally:
        os.unlink(draft)
    return True


def _new_id() -> str:
    import uuid  # Slow to load, and most processes never spawn.

    return str(uuid.uuid4())
