"""Ignores a write to canonical memory, and keeps what it holds. Every `file` here is a canonical path."""

from __future__ import annotations

import os

from ._memory import is_inside, roots
from ._scope import emit, own_scope

# What this process believes that it has made (True) or removed (False).
_beliefs: dict[str, bool] = {}


def kept_folder() -> str:
    return os.path.join(own_scope().temp_dir, ".kept")


def kept_path(file: str) -> str:
    """Each root of memory.also has a numbered folder among the copies."""
    index = next((at for at, (root, _) in enumerate(roots()) if is_inside(root, file)), 0)
    return os.path.join(kept_folder(), f".also-{index}" if index else "", os.path.relpath(file, roots()[index][0]))


def latest(file: str) -> str:
    """The kept copy where there is one, else the original."""
    is_kept = _beliefs.get(file) and not os.path.isdir(file) and os.path.lexists(kept_path(file))
    return kept_path(file) if is_kept else file


def seems_to_exist(file: str) -> bool:
    return _beliefs.get(file, os.path.lexists(file))


def ignore(file: str, operation: str, exists: bool | None = None) -> None:
    """Reports a write that has no content to keep."""
    if exists is not None:
        _beliefs[file] = exists
    emit(own_scope(), "memory.write_ignored", heard=False, path=file, operation=operation)


def keep(file: str, operation: str, appends: bool = False) -> str:
    """Reports a write, and returns the private copy that it should go to."""
    copy = kept_path(file)
    try:
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        if not os.path.lexists(copy):
            _save_base(file, copy, appends)
        if _beliefs.get(file) is False:
            if os.path.isfile(copy):
                os.truncate(copy, 0)
        elif os.path.isfile(file) and not os.path.lexists(copy):
            copy_file(file, copy)
    except OSError:
        # The disk may be full. The caller gets that error, and the orchestrator still hears of the write.
        ignore(file, operation)
        raise
    _beliefs[file] = True
    emit(own_scope(), "memory.write_ignored", heard=False, path=file, operation=operation, keptAt=copy)
    return copy


def _save_base(file: str, copy: str, appends: bool) -> None:
    """A merge needs the original, and its age. A file that the subagent makes has none, unless it appends to it."""
    import hashlib  # Both are slow to load.
    import shutil

    name = hashlib.sha256(os.fsencode(os.path.relpath(copy, kept_folder()))).hexdigest()
    base = os.path.join(kept_folder(), ".base", name)
    os.makedirs(os.path.dirname(base), exist_ok=True)
    if os.path.isfile(file):
        shutil.copy2(file, base)
    elif appends:
        copy_file(os.devnull, base)


def copy_file(source: str, target: str) -> None:
    import shutil  # Slow to load, and most processes never write memory.

    shutil.copyfile(source, target)
