# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs CPython's own tests of asyncio, from where they are installed, on Weft.EventLoop.

Usage: test_cpython.py MODULE [WORD...], as in `test_cpython.py streams readline`.
"""

import asyncio
import importlib
import sys
import unittest

import support
from gi.repository import Weft

LOOPBACK = {"127.0.0.1", "::1", "localhost"}

# These modules repeat their cases for each of asyncio's selectors; one class is enough. The others
# get their loop from the policy.
REMADE = {
    "events": "SelectEventLoopTests",
    "sendfile": "SelectEventLoopTests",
    "sock_lowlevel": "SelectEventLoopTests",
    "server": "SelectorStartServerTests",
    "buffered_proto": "BufferedProtocolSelectorTests",
}

EVERY_INTERFACE = "listens on every interface, not on loopback"
SKIPPED = {
    "test_create_server": EVERY_INTERFACE,
    "test_create_server_addr_in_use": EVERY_INTERFACE,
    "test_create_server_dual_stack": EVERY_INTERFACE,
    "test_create_server_reuse_port": EVERY_INTERFACE,
    "test_create_server_sock": EVERY_INTERFACE,
    "test_server_close": EVERY_INTERFACE,
    "test_create_server_multiple_hosts_ipv4": "names addresses other than loopback",
    "test_create_server_multiple_hosts_ipv6": "names addresses other than loopback",
    "test_timeout_rounding": "counts calls of the stock loop's _run_once()",
    "test_internal_fds": "counts the stock loop's self-pipe",
}


class Policy(asyncio.DefaultEventLoopPolicy):
    _loop_factory = Weft.EventLoop


def refuse_other_hosts(event, arguments):
    """Stops a case that a later release adds from reaching past this machine."""
    if event in ("socket.bind", "socket.connect", "socket.sendto"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else "localhost"
    elif event == "socket.getaddrinfo":
        host = arguments[0]
    else:
        return
    if host not in LOOPBACK:
        raise AssertionError(f"{event} to {host!r}, which is not loopback")


def each_case(suite):
    for item in suite:
        yield from each_case(item) if isinstance(item, unittest.TestSuite) else [item]


def on_weft(case):
    """A module's tearDownModule() drops the policy, so each case sets it."""
    set_up, run = case.setUp, case.run

    def checked_set_up():
        set_up()
        loop = getattr(case, "loop", None)
        if isinstance(loop, asyncio.SelectorEventLoop):
            case.assertIsInstance(loop, Weft.EventLoop)

    def run_with_policy(result):
        asyncio.set_event_loop_policy(Policy())
        return run(result)

    case.setUp, case.run = checked_set_up, run_with_policy
    if reason := SKIPPED.get(case._testMethodName):
        case.setUp = lambda: case.skipTest(reason)
    return case


def load(name, words):
    module = importlib.import_module(f"test.test_asyncio.test_{name}")
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{word}*" for word in words] or None
    if name not in REMADE:
        return loader.loadTestsFromModule(module)

    cases = getattr(module, REMADE[name])
    cases.create_event_loop = cases.new_loop = lambda self: Weft.EventLoop()
    return loader.loadTestsFromTestCase(cases)


if __name__ == "__main__":
    sys.addaudithook(refuse_other_hosts)
    support.run_suite(unittest.TestSuite(map(on_weft, each_case(load(sys.argv[1], sys.argv[2:])))))
