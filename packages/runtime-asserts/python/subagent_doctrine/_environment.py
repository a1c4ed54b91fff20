"""The environments that this process gives to others."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence

from ._credentials import withheld_names
from ._scope import HANDOFF_VARIABLE, Scope, config, emit, handoff, own_scope
from ._standalone import PYTHON_FOLDER


def for_member(scope: Scope, base: Mapping[str, str]) -> dict[str, str]:
    """For a process that belongs to the subagent. Any level in base is overwritten."""
    preload = f"--require {json.dumps(handoff()['register'], ensure_ascii=False)}"
    return {
        **base,
        config("depth")["env"]: str(scope.depth) if scope.bad_depth is None else scope.bad_depth,
        HANDOFF_VARIABLE: json.dumps({**handoff(), "id": scope.id, "parentId": scope.parent_id, "depth": scope.depth}),
        "NODE_OPTIONS": _lead_with(preload, " ", base.get("NODE_OPTIONS")),
        "PYTHONPATH": _lead_with(PYTHON_FOLDER, os.pathsep, base.get("PYTHONPATH")),
    }


def for_child(child: Scope, base: Mapping[str, str], allow: Sequence[str] = ()) -> dict[str, str]:
    """For a new subagent, which leaves credentials behind."""
    named = [allow] if isinstance(allow, str) else allow
    allowed = [*config("context")["allowEnv"], *named, config("depth")["env"], HANDOFF_VARIABLE]
    withheld = withheld_names(base, allowed)
    if withheld and not config("enforce"):
        emit(child, "violation.tolerated", False, code="CONTEXT_LEAK", names=sorted(withheld))
        return for_member(child, base)
    if withheld:
        emit(child, "context.withheld", names=sorted(withheld))
    return for_member(child, {name: value for name, value in base.items() if name not in withheld})


def with_handoff(environment: Mapping[str, str], **facts: object) -> dict[str, str]:
    """Adds what is known only as the process starts."""
    return {**environment, HANDOFF_VARIABLE: json.dumps({**json.loads(environment[HANDOFF_VARIABLE]), **facts})}


def intended_child(environment: Mapping[str, str]) -> str | None:
    """The id of the child that this process made the environment for, if it came from subagent_env()."""
    try:
        given = json.loads(environment[HANDOFF_VARIABLE])
        is_for_child = given["parentId"] == own_scope().id and given["depth"] == own_scope().depth + 1
        return str(given["id"]) if is_for_child else None
    except (KeyError, TypeError, ValueError):
        return None


def _lead_with(first: str, separator: str, rest: str | None) -> str:
    if not rest:
        return first
    return rest if (rest + separator).startswith(first + separator) else first + separator + rest
