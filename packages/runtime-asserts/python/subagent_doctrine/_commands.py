"""Which command lines are spawns. A test holds this to the same answers as the Node runtime."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from ._scope import config
from ._shell_script import commands_in

_LAUNCHER = (
    r"python[\d.]*|pypy3?|py|node|nodejs|tsx|ts-node|bun|bunx|deno|ruby|perl|(?:ba|z|da)?sh|npx|pnpx|pnpm|yarn|npm"
    r"|uv|uvx|pipx|poetry|pipenv|pdm|conda|mamba|micromamba"
    r"|env|exec|command|nohup|nice|setsid|stdbuf|sudo|time|timeout|xargs"
)
_SKIPPED = r"(?s)-.*|\w+=.*|[\d.]+[smhd]?|run|exec|dlx|x"
_FLAG_WITH_VALUE = r"-[WXrC]|--(?:require|import|loader|with|python|project|directory|package|env-file|signal)"
# These mean something else to another launcher, as in `python3 -u`.
_OWN_FLAG_WITH_VALUE = (
    r"(?:sudo|env) (?:-[ug]|--user|--unset)|timeout -s|xargs -[Iad]|\w*sh -[a-z]*o|uv --(?:extra|group)"
    r"|\w*(?:conda|mamba) (?:-[np]|--name|--prefix)"
)
_SHELL = r"(?i)(?:ba|z|da|k|a)?sh|cmd|powershell|pwsh"
_SCRIPT_FLAG = r"(?i)-[a-z]*c|/c|-command"
_DEEPEST_NESTING = 8


def spawns_in(words: Sequence[str], environment: Mapping[str, str], nesting: int = 0) -> int:
    """How many spawn commands these words would run, also inside a `sh -c` script."""
    shell = next((at for at, word in enumerate(words) if re.fullmatch(_SHELL, _program_name(word))), len(words))
    flag = next((at for at in range(shell + 1, len(words) - 1) if re.fullmatch(_SCRIPT_FLAG, words[at])), None)
    if _is_spawn(words[:flag]):
        return 1
    # A variable can hold the very line that runs it.
    if flag is None or nesting >= _DEEPEST_NESTING:
        return 0
    return sum(
        spawns_in(["sh", "-c", " ".join(command[1:])] if command[:1] == ["eval"] else command, environment, nesting + 1)
        for command in commands_in(words[flag + 1], words[flag + 2 :], environment)
    )


def _is_spawn(words: Sequence[str]) -> bool:
    names = [_program_name(word) for word in words]
    configured = [spawner["command"] for spawner in config("spawners") if "command" in spawner]
    for command in ["hermes_dispatch.py", *configured]:
        program, *rest = map(_program_name, command.split())
        for at, name in enumerate(names[: _program_index(words) + 1]):
            is_module = at > 0 and words[at - 1] == "-m" and f"{name.rpartition('.')[2]}.py" == program
            if (is_module or name == program) and all(part in names[at + 1 :] for part in rest):
                return True
    return False


def _program_index(words: Sequence[str]) -> int:
    """Where the program that does the work stands, past interpreters and launchers."""
    index = 0
    while index < len(words) and re.fullmatch(_LAUNCHER, _program_name(words[index])):
        launcher, after = _program_name(words[index]), index + 1
        if launcher == "command" and "".join(words[after : after + 1]) in ("-v", "-V"):
            break  # It only looks a program up.
        while after < len(words) and re.fullmatch(_SKIPPED, words[after]):
            own = re.fullmatch(_OWN_FLAG_WITH_VALUE, f"{launcher} {words[after]}")
            after += 2 if own or re.fullmatch(_FLAG_WITH_VALUE, words[after]) else 1
        if after >= len(words):
            break
        index = after
    return index


def _program_name(word: str) -> str:
    return re.sub(r"(?is)^.*[\\/]|\.(?:exe|cmd|bat)$", "", word)
