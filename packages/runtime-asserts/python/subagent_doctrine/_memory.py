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
    if is_inside(_temp_root(), file):
        return False
    return any(file != root and is_inside(root, file) and _is_named(root, lines, file) for root, lines in roots())


def _is_named(root: str, lines: Sequence[str], file: str) -> bool:
    names = normalize("NFC", os.path.relpath(file, root)).split(os.sep)
    is_own_note = re.search(_OWN_NOTES, "/".join([os.path.basename(root), *names]))
    for line in reversed(lines):
        applies = not is_own_note or re.search(_APPLIES_TO_OWN_NOTES, line)
        if applies and _matches(normalize("NFC", line.removeprefix("!")), names):
            return not line.startswith("!")
    return False


@functools.cache
def roots() -> list[tuple[str, list[str]]]:
    """Each folder that holds memory, and its patterns."""
    policy = handoff()["policy"]
    first = {"root": policy["memoryRoot"], "canonical": config("memory")["canonical"]}
    return [(os.path.realpath(each["root"]), each["canonical"]) for each in [first, *policy.get("also", [])]]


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
    if is_inside(_temp_root(), entry) or is_inside(handoff()["exchange"], entry):
        return None
    aliases = (link + entry[len(target) :] for link, target in _links() if is_inside(target, entry))
    return next(filter(is_canonical, aliases), None)


def _may_hold_memory(folder: str) -> bool:
    if is_inside(_temp_root(), folder):
        return False
    is_near_root = any(is_inside(root, folder) or is_inside(folder, root) for root, _ in roots())
    return is_near_root or any(is_inside(folder, target) for _, target in _links())


@functools.cache
def _temp_root() -> str:
    return os.path.realpath(str(handoff()["policy"]["tempRoot"]))


@functools.cache
def _links() -> list[tuple[str, str]]:
    return [(file, os.path.realpath(file)) for file in _inventory() if os.path.islink(file)]


@functools.cache
def _inventory() -> list[str]:
    return [file for root, _ in roots() for file in _memory_under(root)]


def _memory_under(root: str) -> list[str]:
    temp, folders, found = _temp_root(), [root], []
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


def is_inside(folder: str, file: str) -> bool:
    return file == folder or file.startswith(os.path.join(folder, ""))
