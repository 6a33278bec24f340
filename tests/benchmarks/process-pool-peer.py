# SPDX-License-Identifier: LGPL-2.1-or-later
"""Python's side of bench-processes.c: prints the microseconds that a round trip takes.

No event loop is involved, which is the executor's fastest use.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor


def echo(message: bytes) -> bytes:
    return message


def run_round(pool: ProcessPoolExecutor, message: bytes, at_once: int) -> None:
    for job in [pool.submit(echo, message) for _ in range(at_once)]:
        assert len(job.result()) == len(message)


def main() -> None:
    workers, size, at_once, rounds = map(int, sys.argv[1].split(","))
    message = b"x" * size
    with ProcessPoolExecutor(workers) as pool:
        run_round(pool, b"", 100)
        start = time.perf_counter()
        for _ in range(rounds):
            run_round(pool, message, at_once)
        print((time.perf_counter() - start) * 1e6 / rounds / at_once)


if __name__ == "__main__":
    main()
