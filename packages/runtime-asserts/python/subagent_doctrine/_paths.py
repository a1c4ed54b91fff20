"""The path that a file function's argument stands for."""

from __future__ import annotations

import os
import sys
from typing import Any

WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND


def resolve(path: Any, dir_fd: int | None) -> str | None:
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
