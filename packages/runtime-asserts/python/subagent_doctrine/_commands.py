"""Which command lines are spawns. A test holds this to the same answers as the Node runtime."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Sequence

from ._scope import config

_LAUNCHER = (
    r"python[\d.]*|pypy3?|py|node|nodejs|tsx|ts-node|bun|bunx|deno|ruby|perl|(?:ba|z|da)?sh|npx|pnpx|pnpm|yarn|npm"
    r"|uv|uvx|pipx|poetry|pipenv|env|exec|command|nohup|nice|setsid|stdbuf|sudo|time|timeout|xargs"
)
_SKIPPED = r"(?s)-.*|\w+=.*|[\d.]+[smhd]?|run|exec|dlx|x"
_FLAG_WITH_VALUE = r"-[WXrC]|--(?:require|import|loader|with|python|project|directory|package|env-file|signal)"
_SHELL = r"(?i)(?:ba|z|da|k|a)?sh|cmd|powershell|pwsh"
_SCRIPT_FLAG = r"(?i)-[a-z]*c|/c|-command"
_PREAMBLE = r"(?s)\w+=.*|if|then|elif|else|while|until|do|[{!]"
_BREAKS = ";&|()`\n"


def spawns_in(words: Sequence[str]) -> int:
    """How many spawn commands these words would run, also inside a `sh -c` script."""
    shell = next((at for at, word in enumerate(words) if re.fullmatch(_SHELL, _program_name(word))), len(words))
    flag = next((at for at in range(shell + 1, len(words) - 1) if re.fullmatch(_SCRIPT_FLAG, words[at])), None)
    if _is_spawn(words[:flag]):
        return 1
    return 0 if flag is None else sum(map(spawns_in, _commands_in(words[flag + 1], words[flag + 2 :])))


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
        after = index + 1
        while after < len(words) and re.fullmatch(_SKIPPED, words[after]):
            after += 2 if re.fullmatch(_FLAG_WITH_VALUE, words[after]) else 1
        if after >= len(words):
            break
        index = after
    return index


def _program_name(word: str) -> str:
    return re.sub(r"(?is)^.*[\\/]|\.(?:exe|cmd|bat)$", "", word)


def _commands_in(script: str, parameters: Sequence[str]) -> Iterator[list[str]]:
    lexer = shlex.shlex(script.replace("\\\n", ""), posix=True, punctuation_chars=_BREAKS)
    lexer.whitespace, lexer.whitespace_split = " \t\r", True
    words: list[str] = []
    try:
        for token in lexer:
            if token and not token.strip(_BREAKS):
                yield words
                words = []
            elif token in ("$@", "$*"):
                words += parameters[1:]
            elif re.fullmatch(r"\$\d", token):
                words += parameters[int(token[1]) :][:1]
            elif words or not re.fullmatch(_PREAMBLE, token):
                words.append(token)
    except ValueError:
        pass  # An open quote. The shell will say so.
    yield words
