# SPDX-License-Identifier: LGPL-2.1-or-later
"""The inspector and the future view, by mouse and keyboard. Usage: test_inspector.py INSPECTED"""

import re
import sys

from gui import App, run_tests

PROGRAM = sys.argv[1]


def row(app, name):
    """The texts of a task's row: name, state, awaits, run time, longest step, spawn site."""
    cells = app.find(text=name).parent.parent
    return [label.text for label in cells.all(type="GtkLabel")]


def summary(app):
    """The number of tasks, the longest frame gap and the load."""
    return [int(number) for number in re.findall(r"\d+", app.find(id="summary").text)]


def milliseconds(text):
    return float(text.removesuffix(" ms"))


def test_shows_the_live_tree(_):
    with App([PROGRAM]) as app:
        parent, child = app.find(text="sync_account"), app.find(text="fetch_page")
        assert child.x > parent.x == app.find(text="load_report").x
        assert parent.y < child.y < app.find(text="load_report").y

        _, state, awaits, _, _, site = row(app, "fetch_page")
        assert state == "Waiting"
        assert awaits
        assert re.search(r"inspected\.c:\d+$", site)

        before = milliseconds(row(app, "index_pages")[3])
        app.wait(lambda: milliseconds(row(app, "index_pages")[3]) > before, "more run time")
        app.wait(lambda: summary(app)[2] > 0, "some load")


def test_button_cancels_a_task_and_its_children(_):
    with App([PROGRAM]) as app:
        assert not app.find(id="cancel").sensitive
        top = app.find(text="sync_account").y
        app.click(text="sync_account")
        app.click(id="cancel")
        app.wait(lambda: summary(app)[0] == 1, "one task")
        app.find(id="cancel", sensitive=False)

        app.click(text="load_report", y=top)
        app.key("Delete")
        app.find(id="title", text="Cancelled")
        app.key("Escape")
        app.wait_gone(type="WeftGtkInspector")


def test_names_the_task_that_held_up_frames(_):
    with App([PROGRAM]) as app:
        app.wait(lambda: summary(app)[1] > 0, "the first sample")
        app.focus(type="WeftGtkFutureView")
        app.key("F1")
        assert milliseconds(row(app, "block_the_loop")[4]) >= 400
        app.wait(lambda: summary(app)[1] >= 400, "the gap")

        # Such a bar reaches the top of the plot, where there is otherwise only background.
        plot = app.focus(id="plot")
        line = f"{plot.width - 120}x1+{plot.x + 60}+{plot.y + 20}"
        as_bytes = ["-crop", line, "-depth", "8", "rgb:-"]
        app.wait(lambda: min(app.capture(plot, *as_bytes)[1::3]) < 40, "a red bar")


def test_copies_the_tree(_):
    with App([PROGRAM]) as app:
        app.find(text="fetch_page")
        app.click(id="copy")
        app.focus(type="WeftGtkFutureView")
        app.key("F2")
        app.find(title=lambda title: re.search(r"sync_account.*\n  fetch_page", title))


def test_copes_with_many_tasks(_):
    # ThreadSanitizer follows about 8,000 fibers at most.
    with App([PROGRAM, "5000"]) as app:
        app.wait(lambda: summary(app)[0] == 5004, "every task")
        app.click(text="sync_account")
        app.key("Delete")
        app.wait(lambda: summary(app)[0] == 5001, "three fewer")


def test_future_view_works_by_keyboard(_):
    with App([PROGRAM]) as app:
        app.focus(id="progress", fraction=0.6)
        app.key("alt+c")
        app.find(id="title", text="Cancelled")
        app.key("Tab")
        app.find(label="_Retry", focused=True)
        app.key("space")
        app.find(label="_Cancel", focused=True)
        app.key("Return")
        app.find(label="_Retry", focused=True)


run_tests(globals())
