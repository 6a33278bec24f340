# SPDX-License-Identifier: LGPL-2.1-or-later

import functools
import sys
import threading

import gi

gi.require_version("Probe", "1")
from gi.repository import Gio, Probe

# Older versions count calls instead, and so take the stack to be as large as a thread's.
CHECKS_STACK_POINTER = sys.version_info >= (3, 14)
SMALL = 256 << 10 if CHECKS_STACK_POINTER else 0

# repr() of this recurses in C, far deeper than any stack here allows.
DEEP = functools.reduce(lambda inner, _: [inner], range(500_000), [])


def is_usable_and_checked():
    try:
        repr(DEEP)
    except RecursionError:
        return repr([[[[1]]]]) == "[[[[1]]]]"
    return False


def check_handlers(count, activate, *args):
    verdicts = []
    action = Gio.SimpleAction(name="probe")
    action.connect("activate", lambda *_: verdicts.append(is_usable_and_checked()))
    activate(action, *args)
    return verdicts == [True] * count and is_usable_and_checked()


def check_in_python_thread():
    verdicts = []
    thread = threading.Thread(
        target=lambda: verdicts.append(check_handlers(2, Probe.activate, 0, False))
    )
    thread.start()
    thread.join()
    return verdicts == [True]


TESTS = {
    "recursion-is-caught-on-a-fiber": lambda: check_handlers(2, Probe.activate, 0, False),
    "recursion-is-caught-on-a-small-fiber": lambda: check_handlers(2, Probe.activate, SMALL, False),
    "limit-returns-to-the-outer-fiber": lambda: check_handlers(3, Probe.activate, SMALL, True),
    "on-a-thread-of-python": check_in_python_thread,
    "on-a-thread-unknown-to-python": lambda: check_handlers(2, Probe.activate_in_thread),
}

print(f"1..{len(TESTS)}")
failed = False
for number, (name, test) in enumerate(TESTS.items(), 1):
    passed = test()
    print(f"{'ok' if passed else 'not ok'} {number} /interpreter/python/{name}", flush=True)
    failed |= not passed
sys.exit(failed)
