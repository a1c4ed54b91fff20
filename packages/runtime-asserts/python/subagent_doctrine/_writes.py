"""Refuses writes to canonical memory. An audit hook cannot redirect a call, only raise."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from ._memory import memory_at, memory_at_or_under, memory_behind
from ._scope import DoctrineViolation, emit, own_scope

_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND


class _Target(NamedTuple):
    locate: Callable[[str], str | None]
    path_at: int = 0
    dir_fd_at: int | None = None


def _new_memory_at(folder: str) -> str | None:
    return None if os.path.lexists(folder) else memory_at(folder)


def _existing_memory(file: str) -> str | None:
    return memory_at_or_under(file) if os.path.lexists(file) else None


_TARGETS = {
    "open": [_Target(memory_behind)],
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
    original_open = os.open

    # The audit event leaves out the folder that a relative path starts from.
    def open_in_folder(path: Any, flags: int, mode: int = 0o777, *, dir_fd: int | None = None) -> int:
        full_path = None if dir_fd is None or not flags & _WRITE_FLAGS else _resolve(path, dir_fd)
        return original_open(full_path or path, flags, mode, dir_fd=dir_fd)

    if original_open in os.supports_dir_fd:
        os.open = open_in_folder
        os.supports_dir_fd.add(open_in_folder)


def _audit(event: str, args: tuple[Any, ...]) -> None:
    targets = _TARGETS.get(event)
    if targets is None or (event == "open" and not args[2] & _WRITE_FLAGS):
        return
    files = []
    for locate, path_at, dir_fd_at in targets:
        file = _resolve(args[path_at], args[dir_fd_at] if dir_fd_at is not None and dir_fd_at < len(args) else None)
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
    emit(scope, "memory.write_ignored", path=memory, operation=event.rpartition(".")[2])
    advice = f"Write under {scope.temp_dir} and return the result."
    raise DoctrineViolation(
        "MEMORY_WRITE", f"{memory} is canonical memory. Level {scope.depth} may not write it. {advice}"
    )


def _resolve(path: Any, dir_fd: int | None) -> str | None:
    if isinstance(path, int):
        return _path_of(path)
    folder = "" if dir_fd is None or dir_fd < 0 else _path_of(dir_fd)
    return None if folder is None else os.path.join(folder, os.fsdecode(path))


def _path_of(descriptor: int) -> str | None:
    """None for a pipe or a socket, and where the system cannot say."""
    try:
        if sys.platform == "darwin":
            import fcntl

            path = os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
        else:
            path = os.readlink(f"/proc/self/fd/{descriptor}")
    except OSError:
        return None
    return path if os.path.isabs(path) else None
