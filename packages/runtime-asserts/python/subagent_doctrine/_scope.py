"""Which subagent this process belongs to, and how it reports to the process that started it."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import re
import sys
import time
from typing import Any, NamedTuple

from ._standalone import make_handoff

HANDOFF_VARIABLE = "SUBAGENT_DOCTRINE_HANDOFF"


class DoctrineViolation(Exception):
    """A refused spawn or write. `code` is DEPTH_LIMIT, FAN_OUT_LIMIT, SPAWN_LIMIT, MEMORY_WRITE or BAD_DEPTH."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class Scope(NamedTuple):
    # None for a program that runs by itself, as the orchestrator.
    id: str | None
    parent_id: str | None
    depth: int
    # The text of a depth variable that made no sense. Such a scope has a leaf's rights.
    bad_depth: str | None = None

    @property
    def temp_dir(self) -> str:
        return os.path.join(handoff()["policy"]["tempRoot"], self.id or "")


@functools.cache
def handoff() -> dict[str, Any]:
    text = os.environ.get(HANDOFF_VARIABLE)
    given: dict[str, Any] = json.loads(text) if text else make_handoff()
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


def enforce(violation: DoctrineViolation, **facts: object) -> None:
    """Raises the violation, or only publishes it when "enforce" is off."""
    if config("enforce"):
        raise violation
    emit(own_scope(), "violation.tolerated", False, code=violation.code, **facts)


def emit(scope: Scope, kind: str, heard: bool = True, **facts: object) -> None:
    """`heard` says that the caller is told too, so that there is nothing to warn of."""
    seconds, milliseconds = divmod(time.time_ns() // 1_000_000, 1000)
    now = f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{milliseconds:03}Z"
    subject = {"id": scope.id, "parentId": scope.parent_id, "subagent_depth": scope.depth}
    origin = {"run": handoff().get("run"), "pid": os.getpid()}
    event = {"version": 1, "type": kind, **facts, "time": now, **subject, **origin}
    if tell_parent({"event": event, "heard": heard}):
        return
    _log(event)
    if heard:
        return
    if kind != "memory.write_ignored" or not _name_write(str(facts["path"]), str(facts["operation"])):
        print(f"subagent-doctrine: {kind} at level {scope.depth}: {json.dumps(facts)}", file=sys.stderr)


def tell_parent(entry: dict[str, object]) -> bool:
    """False when the parent no longer reads, or the disk is full."""
    # The first line break ends a line that a full disk has cut short.
    return _try_to_write(handoff()["journal"], f"\n{json.dumps(entry)}\n".encode(), os.O_APPEND)


def _log(event: dict[str, object]) -> None:
    """For an event that no Node process will log. The next one that writes the log rotates it."""
    if not config("log"):
        return
    folder = handoff()["policy"]["tempRoot"]
    flags = os.O_APPEND | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    with contextlib.suppress(OSError):
        os.makedirs(folder, exist_ok=True)
    _try_to_write(os.path.join(folder, "events.jsonl"), f"{json.dumps(event)}\n".encode(), flags)


def _name_write(file: str, operation: str) -> bool:
    """A full disk still has room for a name."""
    from urllib.parse import quote  # Slow to load.

    journal, name = handoff()["journal"], quote(os.path.relpath(file, handoff()["policy"]["memoryRoot"]), safe="")
    return os.path.exists(journal) and _try_to_write(f"{journal} {operation} {name}", b"", os.O_CREAT)


def _try_to_write(file: str, content: bytes, flags: int) -> bool:
    try:
        descriptor = os.open(file, os.O_WRONLY | flags, 0o600)
        try:
            return os.write(descriptor, content) == len(content)
        finally:
            os.close(descriptor)
    except OSError:
        return False
