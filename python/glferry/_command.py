"""The `glferry` command, which the package brings along."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any, NoReturn

_COMMAND = Path(__file__).parent / "bin" / "glferry"


def main() -> NoReturn:
    # Python ignores these, and the program under `glferry check` would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(_COMMAND, ["glferry", *sys.argv[1:]])


def _run_doctor(*options: str) -> subprocess.CompletedProcess[str]:
    # It forks to survive broken drivers, which a process that has started CUDA cannot do.
    done = subprocess.run([_COMMAND, "doctor", *options], stdout=subprocess.PIPE, encoding="utf-8", errors="replace")
    if done.returncode not in (0, 1):
        done.check_returncode()
    return done


def doctor() -> bool:
    """Prints what this machine can do and how to mend it. True if any transport works."""
    done = _run_doctor()
    print(done.stdout, end="")
    return done.returncode == 0


def doctor_facts() -> dict[str, Any]:
    """The doctor's facts and findings, as `glferry doctor --json` gives them."""
    facts: dict[str, Any] = json.loads(_run_doctor("--json").stdout)
    return facts
