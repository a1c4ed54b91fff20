"""Which canonical path, if any, an operation would change."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from unicodedata import normalize

from ._scope import config, handoff

_MAX_SEARCHED_FOLDERS = 2000
_UNSEARCHED = {"node_modules", ".git"}
_OWN_NOTES = r"(?:^|/)\.claude/agent-memory(?:-local)?(?:/|$)"
_APPLIES_TO_OWN_NOTES = r"^!|\.claude|agent-memory"


def memory_at(file: str) -> str | None:
    """For an operation on the folder entry itself, such as unlink."""
    return _memory_named(entry_of(file))


def memory_behind(file: str) -> str | None:
    """For an operation on the file behind a path, through symlinks and hard links."""
    named = memory_at(file) or _memory_named(os.path.realpath(file))
    if named or not os.path.isfile(file) or os.stat(file).st_nlink == 1:
        return named
    return next((known for known in _inventory() if os.path.exists(known) and os.path.samefile(known, file)), None)


def memory_at_or_under(file: str, source: str | None = None) -> str | None:
    """For moving or removing. With a source, whether that folder would hold memory if it stood at file."""
    place, source = entry_of(file), source or file
    named = _memory_named(place)
    if named or os.path.islink(source) or not _may_hold_memory(place):
        return named
    for entry in _entries(source):
        if memory_at_or_under(os.path.join(place, entry.name), entry.path):
            return place
    return None


def entry_of(file: str) -> str:
    """Follows the links on the way to a path, and not a link at its end."""
    folder, name = os.path.split(file.rstrip(os.sep) or file)
    return os.path.normpath(os.path.join(os.path.realpath(folder), name))


def is_canonical(file: str) -> bool:
    if _is_inside(_folders()[1], file):
        return False
    return any(file != root and _is_inside(root, file) and _is_named(root, lines, file) for root, lines in _roots())


def _is_named(root: str, lines: Sequence[str], file: str) -> bool:
    names = normalize("NFC", os.path.relpath(file, root)).split(os.sep)
    is_own_note = re.search(_OWN_NOTES, "/".join([os.path.basename(root), *names]))
    for line in reversed(lines):
        applies = not is_own_note or re.search(_APPLIES_TO_OWN_NOTES, line)
        if applies and _matches(normalize("NFC", line.removeprefix("!")), names):
            return not line.startswith("!")
    return False


@functools.cache
def _roots() -> list[tuple[str, list[str]]]:
    also = [(os.path.realpath(other["root"]), other["canonical"]) for other in handoff()["policy"].get("also", [])]
    return [(_folders()[0], config("memory")["canonical"]), *also]


def _matches(line: str, names: Sequence[str]) -> bool:
    pattern = line[:-1] if len(line) > 1 and line.endswith("/") else line
    glob = pattern.removeprefix("./").removeprefix("/").replace("[^", "[!") or "**"
    lowered = [name.lower() for name in names]
    if "/" in pattern:
        return _covers(glob.lower().split("/"), lowered)
    # In a subfolder a plain name keeps its case, so docs/memory.md is not MEMORY.md.
    if not any(wild in glob for wild in "*?["):
        return lowered[0] == glob.lower() or glob in names
    return _covers(["**", glob.lower()], lowered)


def _covers(globs: Sequence[str], names: Sequence[str]) -> bool:
    if not globs or not names:
        return not globs
    if globs[0] == "**":
        return any(_covers(globs[1:], names[skipped:]) for skipped in range(len(names)))
    return fnmatchcase(names[0], globs[0]) and _covers(globs[1:], names[1:])


def _memory_named(entry: str) -> str | None:
    if is_canonical(entry):
        return entry
    if _is_inside(_folders()[1], entry) or _is_inside(handoff()["exchange"], entry):
        return None
    aliases = (link + entry[len(target) :] for link, target in _links() if _is_inside(target, entry))
    return next(filter(is_canonical, aliases), None)


def _may_hold_memory(folder: str) -> bool:
    root, temp = _folders()
    if _is_inside(temp, folder):
        return False
    return _is_inside(root, folder) or any(_is_inside(folder, place) for place in [root, *dict(_links()).values()])


@functools.cache
def _folders() -> tuple[str, str]:
    policy = handoff()["policy"]
    return os.path.realpath(policy["memoryRoot"]), os.path.realpath(policy["tempRoot"])


@functools.cache
def _links() -> list[tuple[str, str]]:
    return [(file, os.path.realpath(file)) for file in _inventory() if os.path.islink(file)]


@functools.cache
def _inventory() -> list[str]:
    root, temp = _folders()
    folders, found = [root], []
    for folder in folders:
        for entry in _entries(folder):
            canonical = is_canonical(entry.path)
            if canonical:
                found.append(entry.path)
            has_room = len(folders) < _MAX_SEARCHED_FOLDERS and entry.name not in _UNSEARCHED
            if entry.is_dir(follow_symlinks=False) and entry.path != temp and (canonical or has_room):
                folders.append(entry.path)
    return found


def _entries(folder: str) -> Iterator[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return iter(list(entries))
    except OSError:
        return iter(())


def _is_inside(folder: str, file: str) -> bool:
    return file == folder or file.startswith(os.path.join(folder, ""))
