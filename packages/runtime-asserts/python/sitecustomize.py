"""Python imports this at start. It installs the guard, then runs the sitecustomize that it shadows."""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec


def _run_shadowed() -> None:
    # Another copy of the runtime may be on the path too.
    others = [
        folder for folder in sys.path if not os.path.isfile(os.path.join(folder, "subagent_doctrine", "_guard.py"))
    ]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec is not None and spec.loader is not None:
        module = sys.modules["sitecustomize"] = module_from_spec(spec)
        spec.loader.exec_module(module)


if os.environ.get("SUBAGENT_DOCTRINE_HANDOFF"):
    import subagent_doctrine  # noqa: F401
_run_shadowed()
