"""The subagent doctrine for a Python process. In a subagent, importing it installs the guard."""

from __future__ import annotations

import functools
import json
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from . import _depth, _environment, _guard
from ._scope import HANDOFF_VARIABLE, DoctrineViolation, own_scope

__all__ = ["DoctrineViolation", "announce_fan_out", "can_spawn", "current_depth", "read_contract", "subagent_env"]


def current_depth() -> int:
    """This process's level: 2 in a subagent, 3 in a leaf."""
    return own_scope().depth


def read_contract() -> dict[str, Any]:
    """The task contract that dispatchSubagent() wrote to standard input."""
    try:
        contract = json.loads(_standard_input())
    except ValueError:
        contract = None
    if not isinstance(contract, dict) or "task" not in contract:
        raise ValueError("Standard input holds no task contract. Start this program with dispatchSubagent().")
    return {**contract, "subagent_depth": current_depth()}


def can_spawn() -> bool:
    """Whether a spawn would be allowed now."""
    return _depth.refusal() is None


def announce_fan_out(intent: str, leaves: int | None = None) -> None:
    """Lets this subagent start leaves. Its first announcement fixes how many, for its whole life."""
    _depth.announce(intent, leaves)


def subagent_env(base: Mapping[str, str] | None = None, allow: Sequence[str] = ()) -> dict[str, str]:
    """Claims one spawn and returns the child's environment: base without credentials, plus the depth and the guard."""
    return _environment.for_child(_depth.claim_for_later(), os.environ if base is None else base, allow)


@functools.cache
def _standard_input() -> bytes:
    return b"" if sys.stdin.isatty() else sys.stdin.buffer.read()


if os.environ.get(HANDOFF_VARIABLE) or "SUBAGENT_DEPTH" in os.environ:
    _guard.install()
