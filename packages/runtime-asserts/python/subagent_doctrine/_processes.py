"""Makes a process that this one starts either a spawn or a part of this subagent."""

from __future__ import annotations

import contextlib
import functools
import os
import re
import subprocess
import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ._commands import spawns_in
from ._depth import use_claim
from ._environment import for_child, for_member, intended_child, with_handoff
from ._scope import HANDOFF_VARIABLE, Scope, config, emit, handoff, own_scope

# The mark of a process that was started to outlive the orchestrator.
_DETACHED = "(detached)"
_POPEN_PARAMETERS = (
    "args",
    "bufsize",
    "executable",
    "stdin",
    "stdout",
    "stderr",
    "preexec_fn",
    "close_fds",
    "shell",
    "cwd",
    "env",
)

# A background job, or `xargs -P`.
_IN_PARALLEL = r"(?<![&<>])&(?![&>])|\s-P\s*\d"


class _Start(NamedTuple):
    env: dict[str, str]
    child: Scope | None = None
    is_engine: bool = False


_children: weakref.WeakKeyDictionary[subprocess.Popen[Any], Scope] = weakref.WeakKeyDictionary()
# The agent CLI that does this subagent's work, once one has been started.
_engine: list[subprocess.Popen[Any]] = []
# Threads take turns, so that only one of them starts the engine.
_starting = threading.RLock()


def guard_processes() -> None:
    _patch(subprocess.Popen, "__init__", _start)
    _patch(subprocess.Popen, "wait", _collect)
    _patch(subprocess.Popen, "poll", _collect)
    _patch(os, "system", functools.partial(_system, _guard_variables()))
    _patch(os, "execve", _execve)
    for name in ("posix_spawn", "posix_spawnp"):
        if hasattr(os, name):
            _patch(os, name, _posix_spawn)
    # Popen would claim a spawn a second time on its way through posix_spawn.
    vars(subprocess)["_USE_POSIX_SPAWN"] = False


def _patch(owner: object, name: str, around: Callable[..., Any]) -> None:
    original = getattr(owner, name)

    @functools.wraps(original)
    def wrapper(*args: Any, **options: Any) -> Any:
        return around(original, *args, **options)

    setattr(owner, name, wrapper)


def _start(original: Callable[..., None], process: subprocess.Popen[Any], *given: Any, **named: Any) -> None:
    options = {**dict(zip(_POPEN_PARAMETERS, given)), **named}
    command = options.get("args", [])
    if not isinstance(command, (str, bytes, os.PathLike)):
        command = options["args"] = list(command)
    words = [os.fsdecode(word) for word in (command if isinstance(command, list) else [command])]
    with _starting:
        start = _plan(["sh", "-c", *words] if options.get("shell") else words, _text(options.get("env")))
        options["env"] = with_handoff(start.env, tie=_DETACHED) if options.get("start_new_session") else start.env
        leading = [options.pop(name) for name in _POPEN_PARAMETERS[: len(given)]]
        try:
            original(process, *leading, *given[len(leading) :], **options)
        except BaseException:
            _finish(start.child, "failed")
            raise
        if start.child:
            _children[process] = start.child
        if start.is_engine:
            _engine[:] = [process]


def _plan(words: list[str], base: dict[str, str]) -> _Start:
    intended, spawns = intended_child(base), spawns_in(words, base)
    is_free = handoff().get("mayStartEngine", True) and all(engine.poll() is not None for engine in _engine)
    is_one_at_a_time = len(spawns) == 1 or not re.search(_IN_PARALLEL, " ".join(words))
    is_engine = is_free and is_one_at_a_time and not any(spawn.is_listed for spawn in spawns)
    if intended is None and (is_engine or not spawns):
        env = with_handoff(for_member(own_scope(), base), mayStartEngine=is_free and not spawns)
        return _Start(env, is_engine=bool(spawns))

    child = use_claim(intended)
    # One shell line can start several agents.
    for _ in spawns[1:]:
        use_claim(None)
    os.makedirs(child.temp_dir, exist_ok=True)
    keys = [key for spawn in spawns if spawn.cli and not spawn.is_listed for key in spawn.cli["keys"]]
    env = for_member(child, base) if intended else for_child(child, base, keys)
    return _Start(with_handoff(env, mayStartEngine=not any(spawn.cli for spawn in spawns)), child)


def _collect(original: Callable[..., int | None], process: subprocess.Popen[Any], *args: Any, **options: Any) -> Any:
    status = original(process, *args, **options)
    if status is not None:
        _finish(_children.pop(process, None), "ok" if status == 0 else "failed")
    return status


def _finish(child: Scope | None, status: str) -> None:
    if child:
        with contextlib.suppress(OSError):
            os.rmdir(child.temp_dir)
        emit(child, "subagent.finished", status=status)


def _guard_variables() -> list[str | None]:
    return [os.environ.get(name) for name in (config("depth")["env"], HANDOFF_VARIABLE, "NODE_OPTIONS", "PYTHONPATH")]


def _system(at_start: list[str | None], original: Callable[[Any], int], command: Any) -> int:
    if _guard_variables() == at_start and not spawns_in(["sh", "-c", os.fsdecode(command)], os.environ):
        return original(command)
    status = subprocess.call(command, shell=True)
    # On POSIX, os.system() answers with a wait status.
    return status if os.name == "nt" else status << 8 if status >= 0 else -status


def _posix_spawn(original: Callable[..., int], path: Any, argv: Sequence[Any], env: Any, **options: Any) -> int:
    start = _plan([os.fsdecode(word) for word in [path, *argv[1:]]], _text(env))
    return original(path, argv, start.env, **options)


def _execve(original: Callable[..., None], path: Any, argv: Any, env: Mapping[Any, Any]) -> None:
    base = _text(env)
    original(path, argv, base if intended_child(base) else for_member(own_scope(), base))


def _text(environment: Mapping[Any, Any] | None) -> dict[str, str]:
    given = os.environ if environment is None else environment
    return {os.fsdecode(name): os.fsdecode(value) for name, value in given.items()}
