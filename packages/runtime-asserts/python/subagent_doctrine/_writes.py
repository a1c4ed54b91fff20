"""Refuses the writes to canonical memory that are not diverted. An audit hook can only raise."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from ._diversions import divert_writes
from ._memory import memory_at, memory_at_or_under, memory_behind
from ._patch import Original, patch
from ._paths import WRITE_FLAGS, resolve
from ._scope import DoctrineViolation, config, emit, enforce, own_scope


class _Target(NamedTuple):
    locate: Callable[[str], str | None]
    path_at: int = 0
    dir_fd_at: int | None = None


def _memory_file(file: str) -> str | None:
    # tempfile opens a folder's name with an opener that picks the file.
    memory = memory_behind(file)
    return None if memory is None or os.path.isdir(memory) else memory


def _new_memory_at(folder: str) -> str | None:
    return None if os.path.lexists(folder) else memory_at(folder)


def _existing_memory(file: str) -> str | None:
    return memory_at_or_under(file) if os.path.lexists(file) else None


_TARGETS = {
    "open": [_Target(_memory_file)],
    "os.truncate": [_Target(memory_behind)],
    "os.setxattr": [_Target(memory_behind)],
    "os.removexattr": [_Target(memory_behind)],
    "os.chflags": [_Target(memory_behind)],
    "os.chmod": [_Target(memory_behind, 0, 2)],
    "os.chown": [_Target(memory_behind, 0, 3)],
    "os.utime": [_Target(memory_behind, 0, 3)],
    "os.mkdir": [_Target(_new_memory_at, 0, 2)],
    "os.remove": [_Target(_existing_memory, 0, 1)],
    "os.rmdir": [_Target(_existing_memory, 0, 1)],
    "shutil.rmtree": [_Target(_existing_memory, 0, 1)],
    "os.rename": [_Target(_existing_memory, 0, 2), _Target(memory_at, 1, 3)],
    "os.link": [_Target(memory_behind, 0, 2), _Target(memory_at, 1, 3)],
    "os.symlink": [_Target(memory_at, 1, 2)],
    "sqlite3.connect": [_Target(memory_behind)],
}


def guard_writes() -> None:
    sys.addaudithook(_audit)
    if config("enforce") and config("memory")["onWrite"] == "ignore":
        # It is built from functions that are diverted.
        del _TARGETS["shutil.rmtree"]
        divert_writes()
    else:
        patch(os, "open", _open_in_folder)


def _open_in_folder(original: Original, path: Any, flags: int, *args: Any, **options: Any) -> Any:
    """The audit event leaves out the folder that a relative path starts from."""
    full_path = resolve(path, options["dir_fd"]) if options.get("dir_fd") and flags & WRITE_FLAGS else None
    return original(full_path or path, flags, *args, **options)


def _audit(event: str, args: tuple[Any, ...]) -> None:
    targets = _TARGETS.get(event)
    if targets is None or (event == "open" and not args[2] & WRITE_FLAGS):
        return
    files = []
    for locate, path_at, dir_fd_at in targets:
        file = resolve(args[path_at], args[dir_fd_at] if dir_fd_at is not None and dir_fd_at < len(args) else None)
        if file is None:
            return
        files.append(file)
        _refuse(locate(file), event)
    if event == "os.rename":
        _refuse(memory_at_or_under(files[1], files[0]), event)


def _refuse(memory: str | None, event: str) -> None:
    if memory is None:
        return
    if "__pycache__" in memory.split(os.sep):
        raise PermissionError(memory)  # Importing from a canonical folder goes on without a cache.
    scope = own_scope()
    if config("enforce"):
        emit(scope, "memory.write_ignored", path=memory, operation=event.rpartition(".")[2])
    rule = f"Level {scope.depth} may not write it. Write under {scope.temp_dir} and return the result."
    enforce(DoctrineViolation("MEMORY_WRITE", f"{memory} is canonical memory. {rule}"), path=memory)
