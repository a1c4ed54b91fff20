"""Who may spawn. Leaves are counted in the same slot files as in Node."""

from __future__ import annotations

import os
from collections.abc import Callable

from ._credentials import credential_test
from ._scope import DoctrineViolation, Scope, config, emit, handoff, own_scope

open_claims: dict[str, Scope] = {}


def _exchange_file(kind: str) -> str:
    return os.path.join(handoff()["exchange"], f"{own_scope().id}.{kind}")


def _has_leaf(total: int) -> bool:
    return not os.path.exists(_exchange_file(f"leaf-{total}"))


def _take_leaf(total: int) -> bool:
    for slot in range(1, total + 1):
        try:
            os.close(os.open(_exchange_file(f"leaf-{slot}"), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
        except FileExistsError:
            continue
        return True
    return False


def refusal(leaf: Callable[[int], bool] = _has_leaf) -> DoctrineViolation | None:
    depth, barred = own_scope().depth, _level_refusal()
    if barred or depth < config("depth")["limit"]:
        return barred
    try:
        with open(_exchange_file("fan-out"), encoding="ascii") as announcement:
            total = int(announcement.read())
    except FileNotFoundError:
        advice = "Return the extra work to the orchestrator, or call announce_fan_out() first."
        return DoctrineViolation("DEPTH_LIMIT", f"Level {depth} may not spawn. {advice}")
    if leaf(total):
        return None
    return DoctrineViolation("FAN_OUT_LIMIT", f"This subagent has started all {total} of its announced leaves.")


def claim() -> Scope:
    parent, violation = own_scope(), refusal(_take_leaf)
    if violation:
        emit(parent, "spawn.refused", code=violation.code)
        raise violation
    child = Scope(_new_id(), parent.id, parent.depth + 1)
    emit(child, "subagent.spawned")
    return child


def claim_for_later() -> Scope:
    child = claim()
    open_claims[child.id] = child
    return child


def use_claim(child_id: str | None) -> Scope:
    """Uses up the open claim with this id, or the oldest one when there is no id, or else makes a claim."""
    return open_claims.pop(child_id or next(iter(open_claims), ""), None) or claim()


def announce(intent: object, leaves: object) -> None:
    most, barred = config("depth")["maxLeaves"], _level_refusal()
    total = most if leaves is None else leaves
    if barred:
        raise barred
    if not isinstance(intent, str) or not intent.strip():
        raise DoctrineViolation("FAN_OUT_LIMIT", "A fan-out needs an intent that says why.")
    if most == 0:
        raise DoctrineViolation("FAN_OUT_LIMIT", 'No fan-out is allowed: "depth.maxLeaves" is 0.')
    if type(total) is not int or not 1 <= total <= most:
        raise DoctrineViolation("FAN_OUT_LIMIT", f"A fan-out has from 1 to {most} leaves, not {total!r}.")
    if own_scope().depth < config("depth")["limit"] or _write_once(_exchange_file("fan-out"), str(total)):
        told = "(withheld: it holds a credential)" if credential_test([], os.environ)(intent) else intent
        emit(own_scope(), "fanout.announced", intent=told, leaves=total)


def _level_refusal() -> DoctrineViolation | None:
    scope, depth = own_scope(), config("depth")
    if scope.bad_depth is not None:
        rule = f"{depth['env']} must be a whole number, {depth['orchestrator']} or more"
        return DoctrineViolation("BAD_DEPTH", f"{rule}, not {scope.bad_depth!r}.")
    if scope.depth > depth["limit"]:
        return DoctrineViolation("DEPTH_LIMIT", f"Level {scope.depth} is a leaf, and a leaf never spawns.")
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
