# SPDX-License-Identifier: LGPL-2.1-or-later
"""Whole programs: applications, main loops, Ctrl-C, and what happens at the end."""

import signal
import unittest

import support

APPLICATION = """
application = Gio.Application(flags=Gio.ApplicationFlags.NON_UNIQUE)

async def work(then):
    try:
        await Weft.sleep(0.001)
        then()
        await asyncio.sleep(1000)
    finally:
        await Weft.run_in_thread(int)
        print("cleaned up")

def run_application(then):
    application.hold()
    application.connect("activate", lambda _: tasks.append(asyncio.create_task(work(then))))
    Weft.install(application)
    application.run([])

def interrupt():
    # From another thread, so that the loop is asleep and no system call of its is interrupted.
    threading.Timer(0.05, lambda: signal.pthread_kill(threading.get_ident(), signal.SIGINT)).start()

tasks = []
"""


class Programs(unittest.TestCase):
    def check(self, source, output, status=0, errors=""):
        done = support.run_program(APPLICATION, source)
        self.assertEqual((done.stdout.splitlines(), done.returncode), (output, status), done.stderr)
        if errors:
            self.assertIn(errors, done.stderr)
        else:
            self.assertEqual(done.stderr, "")

    def test_clean_up_finishes_when_the_application_quits(self):
        source = "run_application(application.quit); print(asyncio._get_running_loop())"
        self.check(source, ["cleaned up", "None"])

    def test_stopping_the_loop_quits_the_application(self):
        self.check("run_application(lambda: asyncio.get_running_loop().stop())", ["cleaned up"])

    def test_exit_in_a_task_ends_the_application(self):
        source = """
            async def leave():
                sys.exit(3)
            run_application(lambda: Weft.ensure_future(leave()))
        """
        self.check(source, ["cleaned up"], 3)

    def test_ctrl_c(self):
        for source in (
            "run_application(interrupt)",
            "Weft.run(work(interrupt))",
            "Weft.install().create_task(work(interrupt)); GLib.MainLoop().run()",
        ):
            with self.subTest(source):
                self.check(source, ["cleaned up"], -signal.SIGINT, "KeyboardInterrupt")

    def test_ctrl_c_leaves_run_forever_and_the_loop_usable(self):
        source = """
            loop = Weft.EventLoop()
            task = loop.create_task(work(interrupt))
            try:
                loop.run_forever()
            except KeyboardInterrupt:
                task.cancel()
                loop.run_until_complete(asyncio.wait([task]))
            loop.close()
        """
        self.check(source, ["cleaned up"])

    def test_signal_handler_added_before_the_application_runs(self):
        source = """
            Weft.install().add_signal_handler(signal.SIGINT, application.quit)
            run_application(interrupt)
        """
        self.check(source, ["cleaned up"])

    def test_tasks_run_with_no_set_up_and_clean_up_at_exit(self):
        source = """
            main_loop = GLib.MainLoop()
            action = Gio.SimpleAction(name="go")
            Weft.connect(action, "activate", lambda *args: work(main_loop.quit))
            action.activate()
            main_loop.run()
            print(asyncio.run(asyncio.sleep(0, "asyncio is free")))
        """
        self.check(source, ["asyncio is free", "cleaned up"])

    def test_c_runs_the_loop_until_a_coroutine_ends(self):
        source = """
            future = Weft.ensure_future(asyncio.sleep(0.001, "done"))
            Weft.Loop.get_current().run_until_complete(future)
            print(future.get_string())
            Weft.ensure_future(work(int))
            Weft.Loop.get_current().run_until_complete(Weft.sleep(0.01))
            Weft.Loop.get_current().close(Weft.FOREVER)
            Weft.Loop.get_current().run_until_complete(Weft.ensure_future(asyncio.sleep(0.001)))
        """
        self.check(source, ["done", "cleaned up"])

    def test_running_under_a_main_loop(self):
        source = """
            main_loop, loop = GLib.MainLoop(), Weft.EventLoop()
            with loop.running():
                task = asyncio.create_task(work(main_loop.quit))
                main_loop.run()
            task.cancel()
            loop.run_until_complete(asyncio.wait([task]))
            loop.close()
        """
        self.check(source, ["cleaned up"])

    def test_run_ends_tasks_generators_and_work_in_c(self):
        source = """
            async def numbers():
                try:
                    yield 1
                finally:
                    await asyncio.sleep(0)
                    print("closed")

            async def main():
                started = asyncio.Event()
                tasks.extend([Weft.sleep(1000), numbers(), asyncio.create_task(work(started.set))])
                await started.wait()
                return await anext(tasks[1])

            print(Weft.run(main()), tasks[0].cancelled())
        """
        self.check(source, ["cleaned up", "closed", "1 True"])

    def test_run_under_a_main_loop_leaves_that_loop_s_work(self):
        source = """
            async def main():
                started = asyncio.Event()
                tasks.append(asyncio.create_task(work(started.set)))
                await started.wait()

            outer, main_loop = Weft.sleep(1000), GLib.MainLoop()
            GLib.idle_add(lambda: Weft.run(main()) or main_loop.quit())
            main_loop.run()
            print(outer.done())
        """
        self.check(source, ["cleaned up", "False"])

    def test_straggler_is_named_at_the_deadline(self):
        source = """
            async def stubborn():
                while True:
                    try:
                        await asyncio.sleep(1000)
                    except asyncio.CancelledError:
                        pass

            async def main():
                tasks.append(asyncio.create_task(stubborn(), name="mule"))

            Weft.run(main(), shutdown_timeout=0.05)
            print("returned")
        """
        self.check(source, ["returned"], errors="Still running at the deadline: mule")

    def test_stuck_job_does_not_hold_up_the_exit(self):
        source = """
            async def main():
                started = Weft.Future()
                Weft.run_in_thread(lambda: started.set_result() and threading.Event().wait())
                await started

            Weft.run(main(), shutdown_timeout=0.05)
        """
        self.check(source, [], errors="Still running at the deadline")

    def test_failure_at_the_very_end_is_reported(self):
        source = """
            async def broken():
                raise ValueError("the reason")

            async def main():
                tasks.append(Weft.ensure_future(broken()))
                await asyncio.sleep(0.001)

            Weft.run(main())
        """
        self.check(source, [], errors="ValueError: the reason")

    def test_misuse(self):
        source = """
            def refused(function, *args):
                try:
                    function(*args)
                except (RuntimeError, TypeError):
                    print("refused")

            async def main():
                refused(Weft.install)
                refused(Weft.run, Weft.Future())

            Weft.run(main())
            refused(Weft.install, "application")
            thread = threading.Thread(target=refused, args=(Weft.install,))
            thread.start()
            thread.join()
            refused(Weft.install().stop)
        """
        self.check(source, ["refused"] * 5)

    def test_import_opens_nothing(self):
        source = "print(len(os.listdir('/proc/self/task')), sorted(os.listdir('/proc/self/fd')))"
        self.check(source, ["1 ['0', '1', '2', '3']"])


support.main()
