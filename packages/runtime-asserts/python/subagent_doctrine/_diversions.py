"""What becomes of each file function that would change memory. `pathlib` and `shutil` are built from these."""

from __future__ import annotations

import builtins
import errno
import io
import os
from collections.abc import Callable
from typing import Any

from ._kept import copy_file, ignore, keep, kept_folder, latest, seems_to_exist
from ._memory import entry_of, is_inside, memory_at, memory_at_or_under, memory_behind
from ._patch import Original, patch
from ._paths import WRITE_FLAGS, resolve


def divert_writes() -> None:
    patch(io, "open", _open)
    builtins.open = io.open
    diversions: dict[str, Callable[..., Any]] = {
        "open": _open_descriptor,
        "truncate": _truncate,
        "mkdir": _make_folder,
        "link": _link,
        "symlink": _symlink,
        **dict.fromkeys(["remove", "unlink", "rmdir"], _remove),
        **dict.fromkeys(["rename", "replace"], _rename),
        **dict.fromkeys(["chmod", "chown", "utime", "setxattr", "removexattr", "chflags"], _change_metadata),
        **dict.fromkeys(["fchmod", "fchown", "lchmod", "lchown"], _change_metadata),
    }
    for name, diversion in diversions.items():
        if hasattr(os, name):
            patch(os, name, diversion)


def _locate(find: Callable[[str], str | None], path: Any, dir_fd: int | None = None) -> str | None:
    file = resolve(path, dir_fd)
    return None if file is None else find(file)


def _content(path: Any, operation: str, dir_fd: int | None = None, appends: bool = False) -> Any:
    """The path that a write should go to. A descriptor cannot be swapped, so the audit hook judges it."""
    file = None if isinstance(path, int) else _locate(memory_behind, path, dir_fd)
    return path if file is None or os.path.isdir(file) else keep(file, operation, appends)


def _open(original: Original, file: Any, mode: Any = "r", *args: Any, **options: Any) -> Any:
    writes = isinstance(mode, str) and mode.strip("rbt")
    return original(_content(file, "open", appends="a" in mode) if writes else file, mode, *args, **options)


def _open_descriptor(original: Original, path: Any, flags: int, *args: Any, **options: Any) -> Any:
    target = _content(path, "open", options.get("dir_fd"), bool(flags & os.O_APPEND)) if flags & WRITE_FLAGS else path
    return original(target, flags, *args, **options)


def _truncate(original: Original, path: Any, length: int) -> Any:
    return original(_content(path, "truncate"), length)


def _change_metadata(original: Original, path: Any, *args: Any, **options: Any) -> None:
    follows = options.get("follow_symlinks", not original.__name__.startswith("l"))
    file = _locate(memory_behind if follows else memory_at, path, options.get("dir_fd"))
    if file is None:
        original(path, *args, **options)
    else:
        ignore(_existing(file), original.__name__)


def _make_folder(original: Original, path: Any, *args: Any, **options: Any) -> None:
    folder = _locate(memory_at, path, options.get("dir_fd"))
    if folder is None or (os.path.lexists(folder) and seems_to_exist(folder)):
        original(path, *args, **options)
    else:
        os.makedirs(keep(folder, "mkdir"), exist_ok=True)


def _remove(original: Original, path: Any, *, dir_fd: int | None = None) -> None:
    file = _locate(memory_at_or_under, path, dir_fd)
    if file is not None:
        ignore(_existing(file), "rmdir" if original.__name__ == "rmdir" else "remove", exists=False)
    elif not _is_kept(_locate(entry_of, path, dir_fd)):
        original(path, dir_fd=dir_fd)


def _is_kept(entry: str | None) -> bool:
    """A subagent that clears its temp folder must not take along what was kept for the orchestrator."""
    if entry is None or not os.path.isdir(kept_folder()):
        return False
    kept = os.path.realpath(kept_folder())
    return is_inside(kept, entry) or is_inside(entry, kept)


def _rename(original: Original, src: Any, dst: Any, **folders: int | None) -> None:
    source, target = resolve(src, folders.get("src_dir_fd")), resolve(dst, folders.get("dst_dir_fd"))
    moved = source and memory_at_or_under(source)
    if not source or not target or not (moved or memory_at_or_under(target, source)):
        original(src, dst, **folders)
    elif entry_of(source) != entry_of(target):
        _copy_around_memory(latest(_existing(moved)) if moved else _existing(source), target, "rename")
        if moved:
            ignore(moved, "rename", exists=False)
        elif os.path.isdir(source) and not os.path.islink(source):
            import shutil  # Slow to load.

            shutil.rmtree(source)
        else:
            os.remove(source)


def _link(original: Original, src: Any, dst: Any, **options: Any) -> None:
    """A second name for memory would be a way to write it, so the caller gets a copy."""
    source, target = resolve(src, options.get("src_dir_fd")), resolve(dst, options.get("dst_dir_fd"))
    linked = source and memory_behind(source)
    if not source or not target or not (linked or memory_at(target)):
        original(src, dst, **options)
        return
    if seems_to_exist(entry_of(target)):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), target)
    _copy_around_memory(latest(_existing(linked or source)), target, "link")
    if linked:
        ignore(linked, "link")


def _symlink(original: Original, src: Any, dst: Any, *args: Any, **options: Any) -> None:
    file = _locate(memory_at, dst, options.get("dir_fd"))
    if file is None:
        original(src, dst, *args, **options)
    else:
        ignore(file, "symlink", exists=True)


def _copy_around_memory(source: str, target: str, operation: str) -> None:
    file = memory_at(target)
    copy = target if file is None else keep(file, operation)
    if os.path.isdir(source) and not os.path.islink(source):
        os.makedirs(copy, exist_ok=True)
        for name in os.listdir(source):
            _copy_around_memory(os.path.join(source, name), os.path.join(target, name), operation)
    elif os.path.isfile(source) and copy != source:
        if file is None and os.path.lexists(copy):
            os.remove(copy)  # A move replaces a link, and does not write through it.
        copy_file(source, copy)


def _existing(file: str) -> str:
    # Reads still show a file whose removal was ignored, so the caller may come back to it.
    if not seems_to_exist(file) and not os.path.lexists(file):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), file)
    return file
