"""What counts as a credential. A test holds this to the same answers as the Node runtime."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase

_WORDS = {"KEY", "APIKEY", "TOKEN", "SECRET", "PASSWORD", "PGPASSWORD", "PASS", "PAT"}
# What follows "Bearer", unless it is an English word or a placeholder such as YOUR_TOKEN.
_BEARER = r"[Bb]earer +(?!(?:[A-Za-z][a-z]{0,14}|[A-Z_]*(?:TOKEN|KEY)[A-Z_]*|[a-z_]+_(?:token|key))\.?(?![\w.~+/=-]))"
_TOKEN_SHAPES = (
    r"\bsk-(?:ant-|proj-)[\w-]{20,}",
    r"\bsk-[A-Za-z0-9]{32,}",
    r"\b[sr]k_live_[A-Za-z0-9]{16,}",
    r"\bgh[pousr]_[A-Za-z0-9]{30,}|\bgithub_pat_\w{30,}",
    r"\bglpat-[\w-]{20,}",
    r"\bnpm_[A-Za-z0-9]{36}",
    r"\bxox[abeprs]-[A-Za-z0-9-]{10,}",
    r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"\bAIza[\w-]{35}",
    r"(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}",
    r"-----BEGIN (?:[A-Z]+ )?PRIVATE KEY-----",
    r"://[\w.~%+@-]*:(?![$*]|%[A-Za-z_]+%?@|[A-Z_]*PASS[A-Z_]*@)[\w!#$%&()*+,.:;=^~-]+@(?!sha256:)",
    r"(?:^|[Aa]uthorization\W{1,8})" + _BEARER + r"[\w.~+/=-]{6}",
    r"\b" + _BEARER + r"(?=[\w.~+/=-]{0,64}\d)[\w.~+/=-]{16}",
)
# Variables such as SSH_KEY_FILE and TOKEN_LIMIT=4096 stay behind, but their values are no secrets.
_LOCATION_NAME = r"(?i).*_(?:FILE|PATH|DIR)"
_PLAIN_VALUE = r"(?is).{0,3}|\d{1,7}|true|false|none|null"
# A value that turns up in other text by chance, as "postgres" does.
_WORD = r"(?s).{0,7}|[a-z]{0,15}"
_GIT_SETTING = r"GIT_CONFIG_(?:COUNT|KEY_\d+|VALUE_\d+)"
# How a git setting carries a login: as an HTTP header, or in a URL.
_GIT_LOGIN = r"(?i)^authorization:|://[^/@]*:[^/@]*@"


def is_credential_name(name: str) -> bool:
    if re.fullmatch(r"GIT_CONFIG_KEY_\d+", name):
        return False  # Its value names a git setting, such as safe.directory.
    return any(word.upper() in _WORDS for word in re.split(r"[^A-Za-z]+|(?<=[a-z])(?=[A-Z])", name))


def is_allowed(name: str, allowed: Sequence[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in allowed)


def credential_test(allowed: Sequence[str], *environments: Mapping[str, str]) -> Callable[[str], bool]:
    """Returns a test for text that holds a token shape, or the value of a credential variable that is not allowed."""
    variables = [
        (name, value)
        for environment in environments
        for name, value in environment.items()
        if is_credential_name(name) or (is_allowed(name, allowed) and _holds_token_shape(value))
        if not _is_location(name, value) and not re.fullmatch(_PLAIN_VALUE, value)
    ]
    excused = {value for name, value in variables if is_allowed(name, allowed)}
    secrets = {value for _, value in variables} - excused

    def holds_secret(text: str) -> bool:
        if any(_occurs(secret, text) for secret in secrets):
            return True
        for value in excused:
            text = text.replace(value, " ")
        return _holds_token_shape(text)

    return holds_secret


def withheld_names(base: Mapping[str, str], allowed: Sequence[str]) -> set[str]:
    """The variables that a child may not have."""
    holds_secret = credential_test(allowed, os.environ, base)
    git_settings = {name for name in base if re.fullmatch(_GIT_SETTING, name)}
    withheld = {
        name
        for name, value in base.items()
        if is_credential_name(name) or holds_secret(value) or (name in git_settings and re.search(_GIT_LOGIN, value))
        if not is_allowed(name, allowed)
    }
    # Git does not start when one of its numbered settings is missing, so they stay behind together.
    return withheld | git_settings if withheld & git_settings else withheld


def _holds_token_shape(text: str) -> bool:
    return re.search("|".join(_TOKEN_SHAPES), text) is not None


def _is_location(name: str, value: str) -> bool:
    return bool(re.fullmatch(_LOCATION_NAME, name)) or (os.path.isabs(value) and os.path.exists(value))


def _occurs(secret: str, text: str) -> bool:
    return text == secret or (f":{secret}@" if re.fullmatch(_WORD, secret) else secret) in text
