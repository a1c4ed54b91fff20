"""Reads enough of a shell script to see which programs it starts. Python has no parser for one."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence

_SUBSTITUTION = r"\$\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|`[^`]*`"
_VARIABLE = r"\$(?:\w+|\{\w+(?::?-[^{}]*)?\}|[@*])"
_PIECE = rf"""{_SUBSTITUTION}|"(?:{_SUBSTITUTION}|\\.|[^"\\])*"?|'[^']*'|\\.|{_VARIABLE}|[^\s'\\;&|()<>]"""
_TOKEN = rf"#.*|\d*[<>][<>&|]*|(?:{_PIECE})+|[;&|()\n]"
_EXPANSION = rf'\\["$`]|{_SUBSTITUTION}|{_VARIABLE}'
_HERE_DOCUMENT = r"""(?m)^(.*(?<!<)<<-?[ \t]*["'\\]?(\w+)\b.*)\n[\s\S]*?^\t*\2$"""
_NAMES_SHELL = r"(?<![\w.-])(?:ba|z|da)?sh\b"
_BREAKS = "#;&|()\n"
_REDIRECT = r"\d*[<>]"
_PREAMBLE = r"if|then|elif|else|while|until|do|export|[{!]"


def commands_in(script: str, parameters: Sequence[str], environment: Mapping[str, str]) -> list[list[str]]:
    """The script's simple commands, those in `$(...)` included, with quotes removed and variables expanded."""
    variables = {**environment, **{str(at): value for at, value in enumerate(parameters)}}
    variables["@"] = variables["*"] = " ".join(parameters[1:])
    commands: list[list[str]] = []

    def expand(match: re.Match[str]) -> str:
        text = match[0]
        if text.startswith("\\"):
            return text[1:]
        if re.fullmatch(_VARIABLE, text):
            name, _, fallback = text.strip("${}").partition("-")
            return variables.get(name.removesuffix(":"), fallback or text)
        commands.extend(commands_in(text.removeprefix("$")[1:-1], parameters, variables))
        return "$()"

    def unquote(match: re.Match[str]) -> str:
        piece = match[0]
        if piece.startswith("'"):
            return piece[1:-1]
        if piece.startswith('"'):
            return re.sub(_EXPANSION, expand, piece[1:].removesuffix('"'))
        is_windows_path = os.name == "nt" and piece.startswith("\\")
        return piece if len(piece) == 1 or is_windows_path else expand(match)

    words: list[str] = []
    previous = ""
    for token in [*re.findall(_TOKEN, _without_data(script)), ";"]:
        if token[0] in _BREAKS:
            commands.append(words)
            words = []
        elif not re.match(_REDIRECT, token):
            word = re.sub(_PIECE, unquote, token)
            if not words and re.match(r"\w+=", token):
                name, _, value = word.partition("=")
                variables[name] = value
            elif token == '"$@"':
                words += parameters[1:]
            elif not re.match(_REDIRECT, previous) and (words or not re.fullmatch(_PREAMBLE, word)):
                words += word.split() if re.fullmatch(_VARIABLE, token) else [word]
        previous = token
    return commands


def _without_data(script: str) -> str:
    """A here-document is data, unless a shell reads it."""
    joined = script.replace("\\\n", "")
    return re.sub(_HERE_DOCUMENT, lambda match: match[0] if re.search(_NAMES_SHELL, match[1]) else match[1], joined)
