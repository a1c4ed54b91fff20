"""For a program that the Node runtime did not start. Node still reads the config, so that there is one reader."""

from __future__ import annotations

import atexit
import json
import os
import subprocess
from typing import Any

PYTHON_FOLDER = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))

_SCRIPT = """
try {
  const { policy, processFrame, exchangeFolder } = require(process.argv[1]);
  const { id, parentId, depth } = processFrame().scope;
  const run = crypto.randomUUID();
  console.log(JSON.stringify({ policy: policy(), run, exchange: exchangeFolder(), journal: '', id, parentId, depth }));
} catch (error) {
  console.error(error.message.split('\\nRequire stack')[0]);
}"""


def make_handoff() -> dict[str, Any]:
    import shutil  # Slow to load.

    dist = os.path.join(os.path.dirname(PYTHON_FOLDER), "dist")
    command = ["node", "-e", _SCRIPT, os.path.join(dist, "bundle", "runtime.js")]
    try:
        answer = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except OSError as error:
        raise RuntimeError("Outside dispatchSubagent(), subagent_doctrine needs node on the PATH.") from error
    if not answer.stdout:
        raise RuntimeError(f"subagent_doctrine cannot read the config: {answer.stderr.decode().strip()}")
    handoff: dict[str, Any] = {**json.loads(answer.stdout), "register": os.path.join(dist, "register.js")}
    atexit.register(shutil.rmtree, handoff["exchange"], ignore_errors=True)
    return handoff
