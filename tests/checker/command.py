"""Runs the glferry command of the build that BUILD names."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["BUILD"])
GLFERRY = BUILD / "cli/glferry"


def glferry(*arguments, command=GLFERRY, **options):
    return subprocess.run(
        [command, *arguments], capture_output=True, text=True, errors="replace", check=False, **options
    )


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.json = self.folder / "report.json"

    def check(self, *arguments, **options):
        """The finished process and its JSON report."""
        result = glferry("check", "--json", self.json, *arguments, **options)
        return result, json.loads(self.json.read_text(encoding="utf-8"))
