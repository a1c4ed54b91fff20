"""Replaces a built-in function of a module."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from types import ModuleType
from typing import Any

Original = Callable[..., Any]


class _Patched:
    """Unlike a Python function, and like the built-in, it does not become a method when a class holds it."""

    def __init__(self, module: ModuleType, name: str, around: Callable[..., Any]) -> None:
        original = getattr(module, name)
        functools.update_wrapper(self, original, updated=())
        self.__module__, self._name, self._call = module.__name__, name, functools.partial(around, original)

    def __call__(self, /, *args: Any, **options: Any) -> Any:
        return self._call(*args, **options)

    def __reduce__(self) -> str:
        return self._name


def patch(module: ModuleType, name: str, around: Callable[..., Any]) -> None:
    """`around` gets the original, and then the call's arguments."""
    original, patched = getattr(module, name), _Patched(module, name, around)
    for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        if original in supported:
            supported.add(patched)
    setattr(module, name, patched)
