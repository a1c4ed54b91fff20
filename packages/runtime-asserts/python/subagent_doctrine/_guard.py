"""What a subagent's process gets when the package is first imported."""

from __future__ import annotations

import errno
import sys
from typing import Any

from ._processes import guard_processes
from ._scope import DoctrineViolation, own_scope, tell_parent
from ._writes import guard_writes


def install() -> None:
    # Reading the scope now fixes it, whatever the program does to os.environ.
    subagent_id = own_scope().id
    if subagent_id is None:
        return
    guard_writes()
    guard_processes()

    # An audit event, unlike sys.excepthook, is not lost when the program sets a hook of its own.
    def report_uncaught(event: str, args: tuple[Any, ...]) -> None:
        if event == "sys.excepthook":
            tell_parent({"failure": _describe(args[2]), "id": subagent_id})

    sys.addaudithook(report_uncaught)


def _describe(error: BaseException) -> dict[str, str]:
    if isinstance(error, DoctrineViolation):
        return {"message": error.message, "code": error.code}
    code = errno.errorcode.get(error.errno or 0) if isinstance(error, OSError) else getattr(error, "code", None)
    return {"message": f"{type(error).__name__}: {error}", **({"code": code} if isinstance(code, str) else {})}
