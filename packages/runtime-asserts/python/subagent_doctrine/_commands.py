"""Which command lines are spawns. A test holds this to the same answers as the Node runtime."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ._scope import config
from ._shell_script import commands_in
from ._tables import AGENT_CLIS, LAUNCHERS

# Words that are never the program: a verb, a variable, or the number that an unlisted option takes.
_SETTING = r"(?s)run|exec|dlx|x|[\d.]+[smhd]?|\w+=.*"
_SHELL = r"(?i)(?:ba|z|da|k|a)?sh|cmd|powershell|pwsh"
_SCRIPT_FLAG = r"(?i)-[a-z]*c|/c|-command"
_NO_AGENT = {"-h", "--help", "--version"}
_DEEPEST_NESTING = 8


class Spawn(NamedTuple):
    # True for the dispatcher and for a configured command.
    is_listed: bool
    # The row of a headless agent CLI.
    cli: dict[str, Any] | None


def spawns_in(words: Sequence[str], environment: Mapping[str, str], nesting: int = 0) -> list[Spawn]:
    """The agents that these words would start, also inside a `sh -c` script."""
    at, script = _program(words)
    if script is None:
        spawn = Spawn(_is_listed(words, at), _headless_cli(words[at:]))
        return [spawn] if spawn.is_listed or spawn.cli else []
    # A variable can hold the very line that runs it.
    commands = commands_in(script[0], script[1:], environment) if nesting < _DEEPEST_NESTING else []
    return [spawn for command in commands for spawn in spawns_in(command, environment, nesting + 1)]


def _program(words: Sequence[str]) -> tuple[int, Sequence[str] | None]:
    """Where the program stands, past interpreters and launchers. If one of them runs a line: it and its arguments."""
    index = 0
    while index < len(words):
        name = _program_name(words[index])
        if name == "eval":
            return index, [" ".join(words[index + 1 :])]
        flags = (at for at in range(index + 1, len(words) - 1) if re.fullmatch(_SCRIPT_FLAG, words[at]))
        if re.fullmatch(_SHELL, name) and (flag := next(flags, None)):
            return index, words[flag + 1 :]
        name = re.sub(r"(?<=[a-z])[\d.]+$", "", name)
        launcher = next((row for row in LAUNCHERS if name in row["names"].split()), None)
        if launcher is None:
            break
        after = _launched_index(words, index, launcher)
        for at in range(index + 1, min(after, len(words) - 1)):
            if words[at].startswith("-") and words[at].lstrip("-") in launcher.get("line", "").split():
                return index, [" ".join([words[at + 1], *words[after:]])]
        if after >= len(words):
            break
        index = after
    return index, None


def _launched_index(words: Sequence[str], index: int, launcher: Mapping[str, Any]) -> int:
    if list(words[index : index + 2]) in (["command", "-v"], ["command", "-V"]):
        return len(words)  # It only looks a program up.
    valued, awaits_operand, at = launcher.get("valued", "").split(), launcher.get("hasOperand"), index + 1
    while at < len(words):
        word = words[at]
        if word.startswith("--"):
            at += word[2:] in valued
        elif word.startswith("-"):
            # In `-euo pipefail` the last letter takes the next word, and in `-n5` the value is attached.
            at += word[-1] in valued and not any(letter in valued for letter in word[:-1])
        elif awaits_operand:
            awaits_operand = False
        elif not re.fullmatch(_SETTING, word):
            break
        at += 1
    return at


def _is_listed(words: Sequence[str], last: int) -> bool:
    names = [_program_name(word) for word in words]
    configured = [spawner["command"] for spawner in config("spawners") if "command" in spawner]
    for command in ["hermes_dispatch.py", *configured]:
        program, *rest = map(_program_name, command.split())
        for at, name in enumerate(names[: last + 1]):
            is_module = at > 0 and words[at - 1] == "-m" and f"{name.rpartition('.')[2]}.py" == program
            if (is_module or name == program) and all(part in names[at + 1 :] for part in rest):
                return True
    return False


def _headless_cli(words: Sequence[str]) -> dict[str, Any] | None:
    name = _program_name("".join(words[:1])).partition("@")[0]
    for length, called in ((1, name), (2, " ".join([name, *words[1:2]]))):
        cli = next((row for row in AGENT_CLIS if called in row["programs"]), None)
        if cli is not None:
            return cli if _is_headless(cli, list(words[length:])) else None
    return None


def _is_headless(cli: Mapping[str, Any], args: list[str]) -> bool:
    # The words after `mcp` may be a server's command line.
    if args[:1] == ["mcp"] or _NO_AGENT & set(args):
        return False
    spellings = {*args, *map("=".join, zip(args, args[1:])), *(w.partition("=")[0] for w in args if w.startswith("-"))}
    if any(set(form.split()) <= spellings for form in cli["headless"]):
        return True
    if "barePrompt" not in cli:
        return False
    for before, word in zip(["", *args], args):
        is_value = re.fullmatch(r"--?\w[^=]*", before) and before not in cli["barePrompt"]["switches"]
        if word and not word.startswith("-") and not is_value:
            return not re.fullmatch(r"[a-z][a-z\d-]*", word)  # That would be a subcommand.
    return False


def _program_name(word: str) -> str:
    return re.sub(r"(?is)^.*[\\/]|\.(?:exe|cmd|bat)$", "", word)
