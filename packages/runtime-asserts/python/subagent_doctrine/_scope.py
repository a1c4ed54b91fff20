"""Which subagent this process belongs to, and how it reports to the process that started it."""

from __future__ import annotations

import functools
import json
import os
import re
import time
from typing import Any, NamedTuple

HANDOFF_VARIABLE = "SUBAGENT_DOCTRINE_HANDOFF"


class DoctrineViolation(Exception):
    """A refused spawn or write. `code` is DEPTH_LIMIT, FAN_OUT_LIMIT, MEMORY_WRITE or BAD_DEPTH."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class Scope(NamedTuple):
    id: str
    parent_id: str | None
    depth: int
    # The text of a depth variable that made no sense. Such a scope has a leaf's rights.
    bad_depth: str | None = None

    @property
    def temp_dir(self) -> str:
        return os.path.join(handoff()["policy"]["tempRoot"], self.id)


@functools.cache
def handoff() -> dict[str, Any]:
    text = os.environ.get(HANDOFF_VARIABLE)
    if not text:
        raise RuntimeError(
            "This process is not a subagent. Start it with dispatchSubagent() or `subagent-doctrine run`."
        )
    given: dict[str, Any] = json.loads(text)
    return given


def config(section: str) -> Any:
    return handoff()["policy"]["config"][section]


@functools.cache
def own_scope() -> Scope:
    given, depth = handoff(), config("depth")
    text = os.environ.get(depth["env"], str(given["depth"]))
    if not re.fullmatch(r"[0-9]{1,15}", text) or int(text) < depth["orchestrator"]:
        return Scope(given["id"], given["parentId"], depth["limit"] + 1, text)
    # A shell can change the variable on the way here, but only to give up rights.
    return Scope(given["id"], given["parentId"], max(int(text), given["depth"]))


def emit(scope: Scope, kind: str, **facts: object) -> None:
    seconds, milliseconds = divmod(time.time_ns() // 1_000_000, 1000)
    now = f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{milliseconds:03}Z"
    subject = {"id": scope.id, "parentId": scope.parent_id, "subagent_depth": scope.depth}
    # Whatever Python refuses, it refuses with an exception, so there is nothing to warn of.
    tell_parent({"event": {"version": 1, "type": kind, **facts, "time": now, **subject}, "heard": True})


def tell_parent(entry: dict[str, object]) -> None:
    try:
        journal = os.open(handoff()["journal"], os.O_WRONLY | os.O_APPEND)
        try:
            os.write(journal, f"{json.dumps(entry)}\n".encode())
        finally:
            os.close(journal)
    except OSError:
        pass  # The parent no longer reads.
