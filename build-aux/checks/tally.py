# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs commands and counts their outcomes."""

import json
import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "_build-checks"

Command = Sequence[str | Path]
Environment = Mapping[str, str]
Outcome = subprocess.CompletedProcess[str]

TAP_CASE = re.compile(r"^(ok|not ok)\b(.*)$", re.MULTILINE)
TAP_SKIP = re.compile(r"# *(SKIP|TODO)", re.IGNORECASE)


def run(command: Command, env: Environment | None = None, *, capture: bool = True) -> Outcome:
    return subprocess.run(
        command,
        cwd=ROOT,
        env={**os.environ, **(env or {})},
        stdout=subprocess.PIPE if capture else None,
        stderr=subprocess.STDOUT if capture else None,
        text=True,
        errors="replace",
        check=False,
    )


@dataclass
class Tally:
    passed: int = 0
    skipped: int = 0
    failures: list[str] = field(default_factory=list)

    def fail(self, name: str, details: str) -> None:
        self.failures.append(name)
        print(f"FAILED {name}\n{details}", flush=True)

    def skip(self, name: str, reason: str) -> None:
        self.skipped += 1
        print(f"SKIPPED {name}: {reason}", flush=True)

    def require(self, name: str, outcome: Outcome) -> bool:
        """Records a step that only prepares a check, so that its success is not counted."""
        if outcome.returncode != 0:
            self.fail(name, outcome.stdout)
        return outcome.returncode == 0

    def check(self, name: str, outcome: Outcome) -> None:
        if self.require(name, outcome):
            self.passed += 1

    def add_program(self, name: str, output: str, *, succeeded: bool) -> None:
        """Counts each TAP case in a program's output, or the program as one if it has none."""
        cases = TAP_CASE.findall(output)
        already_failed = len(self.failures)
        for status, description in cases:
            if TAP_SKIP.search(description):
                self.skipped += 1
            elif status == "ok":
                self.passed += 1
            else:
                self.failures.append(f"{name}:{description}")

        if len(self.failures) > already_failed:
            print(f"FAILED {name}\n{output}", flush=True)
        elif not succeeded:
            self.fail(name, output)
        elif not cases:
            self.passed += 1

    def add_meson_log(self, stage: str, log: Path) -> None:
        for line in log.read_text().splitlines():
            test = json.loads(line)
            name = f"{stage}: {test['name']}"
            output = f"{test['stdout']}\n{test.get('stderr', '')}"
            if test["result"] == "SKIP" and not TAP_CASE.search(output):
                self.skip(name, output.strip())
            else:
                succeeded = test["result"] in ("OK", "SKIP", "EXPECTEDFAIL")
                self.add_program(name, f"{output}\n{test['result']}", succeeded=succeeded)

    def print_summary(self) -> None:
        for name in self.failures:
            print(f"failed: {name}")
        if self.skipped:
            print(f"Skipped {self.skipped}.")
        print(f"{self.passed} passed, {len(self.failures)} failed")
