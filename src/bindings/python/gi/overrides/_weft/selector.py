# SPDX-License-Identifier: LGPL-2.1-or-later
"""The selector through which asyncio's transports reach Weft's poller."""

import selectors
from collections.abc import Callable
from typing import Any


class Selector(selectors.SelectSelector):
    """Keeps asyncio's table of readers and writers, and passes each change on. It never selects."""

    def __init__(self, watch: Callable[[int, bool, Any], None]) -> None:
        super().__init__()
        self._watch = watch

    def register(self, fileobj: Any, events: int, data: Any = None) -> selectors.SelectorKey:
        key = super().register(fileobj, events, data)
        try:
            self._set_handles(key.fd, *data)
        except BaseException:
            self.unregister(fileobj)
            raise
        return key

    def unregister(self, fileobj: Any) -> selectors.SelectorKey:
        key = super().unregister(fileobj)
        self._set_handles(key.fd, None, None)
        return key

    def modify(self, fileobj: Any, events: int, data: Any = None) -> selectors.SelectorKey:
        # The direction that stays as it is keeps its watch, and its place in the ready queue.
        super().unregister(fileobj)
        return self.register(fileobj, events, data)

    def _set_handles(self, fd: int, reader: object, writer: object) -> None:
        self._watch(fd, False, reader)
        self._watch(fd, True, writer)
