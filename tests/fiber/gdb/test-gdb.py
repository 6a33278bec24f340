# SPDX-License-Identifier: LGPL-2.1-or-later
"""Usage: test-gdb.py SCRIPT DEBUGGEE"""

import re
import subprocess
import sys

SCRIPT, DEBUGGEE = sys.argv[1:]
SESSION = {
    "unloaded": "weft tasks",
    "break": "break stop_here",
    "run": "run",
    "none": "weft tasks",
    "continue": "continue",
    "up": "up",
    "tasks": "weft tasks",
    "all": "weft backtrace",
    "full": "weft backtrace 4 full",
    "unknown": "weft backtrace 9",
    "usage": "weft backtrace first",
    "frame": "frame",
    "end": "continue",
}

command = ["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-x", SCRIPT]
for name, line in SESSION.items():
    command += ["-ex", f"echo @{name}\\n", "-ex", line]
log = subprocess.run(
    [*command, DEBUGGEE], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
).stdout
if "ptrace" in log:
    print("1..0 # SKIP this system does not let gdb trace")
    sys.exit()
output = dict(re.findall(r"^@(\w+)\n((?:[^@].*\n)*)", log, re.MULTILINE))

CHECKS = {
    "says-when-weft-is-not-loaded": ("unloaded", r"Weft is not loaded"),
    "says-when-there-is-no-task": ("none", r"^No tasks"),
    "lists-a-stackless-task": ("tasks", r"^1 +0x\w+ stepper \(.*debuggee.c:\d+\): waiting for "),
    "lists-the-running-task": ("tasks", r"^2 .* runner .*: running$"),
    "lists-a-renamed-task": ("tasks", r"^3 .* latecomer é .*: ready$"),
    "lists-another-loop": ("tasks", r"^4 .* sleeper .*: waiting for .*\n\Z"),
    "unwinds-a-parked-fiber": ("all", r"^#0 (?s:.*) weft_sleep(?s:.*) nap .*\n#.* sleeper "),
    "unwinding-ends-cleanly": ("all", r"\A(?!(?s:.*)(Backtrace stopped|stop_here|Python))"),
    "says-why-there-is-no-backtrace": ("all", r"no stack(?s:.*)is running(?s:.*)not started"),
    "shows-a-parked-fibers-locals": ("full", r"kept_local = 4242"),
    "refuses-an-unknown-task": ("unknown", r"^No task 9"),
    "refuses-other-arguments": ("usage", r"^Usage"),
    "keeps-the-selected-frame": ("frame", r"^#1 .* runner "),
    "leaves-the-program-intact": ("end", r"exited normally"),
}

print(f"1..{len(CHECKS)}")
failed = False
for number, (name, (step, pattern)) in enumerate(CHECKS.items(), 1):
    passed = re.search(pattern, output[step], re.MULTILINE) is not None
    print(f"{'ok' if passed else 'not ok'} {number} /gdb/{name}")
    failed |= not passed
if failed:
    sys.exit(log)
