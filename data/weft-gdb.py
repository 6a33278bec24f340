# SPDX-License-Identifier: LGPL-2.1-or-later
"""The gdb commands `weft tasks` and `weft backtrace`.

They only read memory, so they work on a core dump too. They need Weft's debug information.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

import gdb
import gdb.unwinder

WORD = 8


@dataclass
class Layout:
    """Where a switch leaves the registers: in which word from the saved pointer."""

    pc: str
    sp: str
    words: dict[str, int]
    frame_words: int = 0  # how far above that pointer the stack pointer was, unless it is saved


def number(names: list[str], first: int) -> dict[str, int]:
    return {name: first + index for index, name in enumerate(names)}


X86_64_SAVED = ["r15", "r14", "r13", "r12", "rbx", "rbp", "rip"]
AARCH64_SAVED = [f"x{n}" for n in range(19, 31)]
LAYOUTS = {
    "i386:x86-64": Layout("rip", "rsp", number(X86_64_SAVED, 1), 8),
    "aarch64": Layout("pc", "sp", {**number(AARCH64_SAVED, 0), "pc": 11}, 22),
}

# The ucontext_t of Linux.
X86_64_CONTEXT = {**number(["r12", "r13", "r14", "r15"], 9), "rbp": 15, "rbx": 16}
UCONTEXT_LAYOUTS = {
    "i386:x86-64": Layout("rip", "rsp", {**X86_64_CONTEXT, "rsp": 20, "rip": 21}),
    "aarch64": Layout("pc", "sp", number([*AARCH64_SAVED, "sp", "pc"], 42)),
}


def evaluate(expression: str) -> gdb.Value:
    try:
        return gdb.parse_and_eval(expression)
    except gdb.error as error:
        raise gdb.GdbError(f"Weft is not loaded, or has no debug information: {error}") from None


def walk(head: gdb.Value, container: gdb.Type, member: str) -> Iterator[gdb.Value]:
    """The items of a WeftList. A process may have been stopped in the middle of changing it."""
    offset = container[member].bitpos // 8
    seen = set()
    link = head["head"]
    while link and int(link) not in seen:
        seen.add(int(link))
        yield gdb.Value(int(link) - offset).cast(container.pointer())
        link = link["next"]


def text(pointer: gdb.Value, default: str) -> str:
    return pointer.string("utf-8", "replace") if pointer else default


class Task:
    def __init__(self, private: gdb.Value) -> None:
        self.private = private
        self.address = int(private) - int(evaluate("weft_future_private_offset"))
        self.task = gdb.Value(self.address).cast(gdb.lookup_type("struct _WeftTask").pointer())

    def is_task(self) -> bool:
        instance = self.task["parent_instance"]["parent_instance"]["g_type_instance"]
        klass = instance["g_class"].cast(gdb.lookup_type("struct _WeftFutureClass").pointer())
        return int(klass["request_stop"]) == int(evaluate("&weft_task_request_stop"))

    def state(self) -> str:
        state = self.task["state"].cast(gdb.lookup_type("WeftTaskState"))
        return str(state).removeprefix("WEFT_TASK_STATE_").lower()

    def describe(self) -> str:
        state = self.state()
        if state == "waiting" and self.task["waiter"]:
            funcs = self.task["waiter"]["funcs"]
            state += f" for {text(funcs['name'], 'something') if funcs else 'something'}"
        if int(self.private["flags"]) & int(evaluate("WEFT_FUTURE_CANCELLING")):
            state += ", cancelling"
        name, site = text(self.private["name"], "task"), text(self.private["site"], "unknown site")
        return f"{name} ({site}): {state}"

    def saved_pointer(self) -> int:
        step = int(evaluate("&'weft-fiber.c'::fiber_step"))
        if int(self.task["step"]) != step:
            raise gdb.GdbError("It has no stack of its own.")
        if self.state() == "running":
            raise gdb.GdbError("It is running: see the backtrace of its loop's thread.")

        # The program may have a type of this name too.
        fiber = self.task["data"].cast(gdb.lookup_type("Fiber", gdb.block_for_pc(step)).pointer())
        if not fiber["context"]:
            raise gdb.GdbError("It has not started.")
        return int(fiber["context"]["own"]["saved"])


def list_tasks() -> Iterator[Task]:
    loops = evaluate("'weft-loop.c'::loops")
    private = gdb.lookup_type("WeftFuturePrivate").strip_typedefs()
    for loop in walk(loops, gdb.lookup_type("struct _WeftLoop"), "link"):
        yield from filter(Task.is_task, map(Task, walk(loop["active"], private, "link")))


def read_registers(saved: int) -> tuple[Layout, dict[str, gdb.Value]]:
    layouts = UCONTEXT_LAYOUTS if gdb.lookup_static_symbol("launch_entry") else LAYOUTS
    layout = layouts.get(gdb.newest_frame().architecture().name())
    if layout is None:
        raise gdb.GdbError("Fibers' backtraces are known for x86-64 and AArch64 only.")

    word = gdb.lookup_type("void").pointer()
    words = gdb.Value(saved).cast(word.pointer())
    registers = {layout.sp: (words + layout.frame_words).cast(word)}
    for name, index in layout.words.items():
        registers[name] = gdb.Value(int(words[index])).cast(word)
    return layout, registers


@dataclass
class FrameId:
    sp: gdb.Value
    pc: gdb.Value


class Graft(gdb.unwinder.Unwinder):
    """Has gdb believe that a parked fiber called the thread's innermost frame."""

    def __init__(self) -> None:
        super().__init__("weft")
        self.enabled = False
        self.level = 0
        self.registers: dict[str, gdb.Value] = {}
        self.frame_id: FrameId | None = None

    def __call__(self, frame: gdb.PendingFrame) -> gdb.UnwindInfo | None:
        if frame.level() != self.level:
            return None

        info = frame.create_unwind_info(self.frame_id)
        for name, value in self.registers.items():
            info.add_saved_register(name, value)
        return info

    def backtrace(self, saved: int, options: str) -> str:
        layout, self.registers = read_registers(saved)
        self.frame_id = FrameId(self.registers[layout.sp] - WORD, self.registers[layout.pc])

        frame = gdb.newest_frame()
        while frame.type() == gdb.INLINE_FRAME:
            frame = frame.older()
        self.level = frame.level()

        selected = gdb.selected_frame().level()
        self.enabled = True
        gdb.invalidate_cached_frames()
        try:
            output = gdb.execute(f"backtrace {options}", to_string=True)
        finally:
            self.enabled = False
            gdb.invalidate_cached_frames()
            gdb.execute(f"select-frame level {selected}")

        frames = re.split(r"^#\d+ +", output, flags=re.MULTILINE)[self.level + 2 :]
        return "".join(f"#{level:<2} {line}" for level, line in enumerate(frames))


class WeftCommand(gdb.Command):
    """Look at Weft's tasks."""

    def __init__(self) -> None:
        super().__init__("weft", gdb.COMMAND_STACK, prefix=True)


class TasksCommand(gdb.Command):
    """List the tasks of every loop: number, address, name, spawn site and state."""

    def __init__(self) -> None:
        super().__init__("weft tasks", gdb.COMMAND_STACK)

    def invoke(self, argument: str, from_tty: bool) -> None:
        index = 0
        for index, task in enumerate(list_tasks(), 1):
            gdb.write(f"{index:<4} {task.address:#x} {task.describe()}\n")
        if index == 0:
            gdb.write("No tasks.\n")


class BacktraceCommand(gdb.Command):
    """Print the backtraces of parked fibers.
    Usage: weft backtrace [NUMBER] [full]
    NUMBER is from "weft tasks"; without one, all are printed."""

    def __init__(self) -> None:
        super().__init__("weft backtrace", gdb.COMMAND_STACK)
        self.graft = Graft()
        gdb.unwinder.register_unwinder(None, self.graft, replace=True)

    def invoke(self, argument: str, from_tty: bool) -> None:
        match = re.fullmatch(r"(\d*)\s*(full)?", argument.strip())
        if match is None:
            raise gdb.GdbError("Usage: weft backtrace [NUMBER] [full]")

        tasks = [(n, task) for n, task in enumerate(list_tasks(), 1) if match[1] in ("", str(n))]
        if not tasks:
            raise gdb.GdbError(f"No task {match[1]}." if match[1] else "No tasks.")

        for index, task in tasks:
            gdb.write(f"Task {index}, {task.describe()}\n")
            try:
                gdb.write(self.graft.backtrace(task.saved_pointer(), match[2] or ""))
            except (gdb.GdbError, gdb.MemoryError) as reason:
                gdb.write(f"{reason}\n")


WeftCommand()
TasksCommand()
BacktraceCommand()
