# SPDX-License-Identifier: LGPL-2.1-or-later
"""Groups, slots, signal handlers, combinators and the map."""

import asyncio
import contextvars
import gc
import itertools

import support
from gi.repository import Gio, GLib, Weft
from support import Emitter, fail, forever, settle


class Custom(Exception):
    pass


class Groups(support.Case):
    async def test_children_end_first_and_keep_to_the_limit(self):
        self.use_virtual_clock()
        variable, loop = contextvars.ContextVar("variable"), asyncio.get_running_loop()
        start = loop.time()

        async def child(number):
            await asyncio.sleep(1)
            return number, variable.get(), round(loop.time() - start)

        async with Weft.TaskGroup(limit=2) as group:
            children = []
            for number in range(3):
                variable.set(number)
                children.append(group.spawn(child, number))
        self.assertEqual([each.result() for each in children], [(0, 0, 1), (1, 1, 1), (2, 2, 2)])

    async def test_first_failure_cancels_siblings_and_block(self):
        trail, error = [], Custom()
        with self.assertRaises(Custom) as caught:
            async with Weft.TaskGroup(limit=2) as group:
                group.spawn(forever(trail, "sibling"))
                group.create_task(fail(error, 0.001))
                group.spawn(forever(trail, "never started"))
                await forever(trail, "block")
        self.assertIs(caught.exception, error)
        self.assertCountEqual(trail, ["sibling", "block"])
        self.assertEqual(asyncio.current_task().cancelling(), 0)

    async def test_later_failure_is_reported(self):
        async def fails_in_clean_up():
            try:
                await forever()
            finally:
                raise Custom("second")

        with self.assertRaisesRegex(Custom, "first"):
            async with Weft.TaskGroup() as group:
                group.spawn(fails_in_clean_up)
                group.spawn(fail(Custom("first"), 0.001))
        await support.until(lambda: self.reports)
        self.assertEqual(self.take_report()["exception"].args, ("second",))

    async def test_failing_block_cancels_children(self):
        trail = []
        with self.assertRaises(Custom):
            async with Weft.TaskGroup() as group:
                group.spawn(forever, trail)
                await settle()
                raise Custom
        self.assertEqual(trail, ["cleaned up"])

    async def test_absorbs_its_own_cancellation(self):
        async with Weft.TaskGroup() as group:
            group.spawn(group.cancel)
            await forever()
        self.assertEqual(asyncio.current_task().cancelling(), 0)

    async def test_deadline(self):
        self.use_virtual_clock()
        for policy, children in itertools.product(("CANCEL_ON_ERROR", "COLLECT"), (0, 1)):
            with self.assertRaises(TimeoutError):
                async with Weft.TaskGroup(getattr(Weft.GroupPolicy, policy), timeout=5) as group:
                    for _ in range(children):
                        group.spawn(forever)
                    await forever()

    async def test_outer_cancellation_passes_through(self):
        async def host(trail, block):
            async with Weft.TaskGroup() as group:
                group.spawn(forever, trail)
                await block()

        for block in forever, settle:
            trail = []
            task = asyncio.create_task(host(trail, block))
            await settle()
            await settle()
            task.cancel()
            await asyncio.wait([task])
            self.assertEqual((task.cancelled(), trail), (True, ["cleaned up"]))

    async def test_function_that_raises_fails_its_child(self):
        with self.assertRaises(ZeroDivisionError):
            async with Weft.TaskGroup() as group:
                self.assertRaises(TypeError, group.spawn, 3)
                group.spawn(lambda: 1 / 0)


class Handlers(support.Case):
    async def ring(self, **options):
        """Emits three times, a second apart, to a handler that takes ten seconds."""
        self.use_virtual_clock()
        emitter, trail = Emitter(), []

        async def rang(emitter, count, text, data):
            trail.append(f"{data}{count}")
            await asyncio.sleep(10)
            trail.append(f"{text}{count}")

        Weft.connect(emitter, "rang", rang, "+", **options)
        for count in range(3):
            emitter.emit("rang", count, "-")
            await asyncio.sleep(1)
        await asyncio.sleep(100)
        return " ".join(trail)

    async def test_policies(self):
        policies = Weft.SlotPolicy
        self.assertEqual(await self.ring(), "+0 +1 +2 -0 -1 -2")
        self.assertEqual(await self.ring(policy=policies.REPLACE), "+0 +1 +2 -2")
        self.assertEqual(await self.ring(policy=policies.DROP), "+0 -0")
        self.assertEqual(await self.ring(policy=policies.QUEUE), "+0 -0 +1 -1 +2 -2")
        self.assertEqual(await self.ring(debounce=2), "+2 -2")
        self.assertEqual(await self.ring(runner=Weft.TaskGroup(limit=2)), "+0 +1 -0 +2 -1 -2")

    async def test_failure_is_reported_and_signal_gets_its_value(self):
        emitter, error = Emitter(), Custom()
        Weft.connect(emitter, "asked", lambda emitter: fail(error), after=True, returns=False)
        self.assertIs(emitter.emit("asked"), False)
        await support.until(lambda: self.reports)
        self.assertIs(self.take_report()["exception"], error)

    async def test_disposing_the_emitter_cancels(self):
        emitter, trail = Emitter(), []
        Weft.connect(emitter, "asked", lambda emitter: forever(trail), returns=True)
        emitter.emit("asked")
        await settle()
        emitter.run_dispose()
        await support.until(lambda: trail)

    async def test_decorated_method_has_a_slot_for_each_object(self):
        class Window:
            calls = 0

            @Weft.handler(policy=Weft.SlotPolicy.DROP)
            async def activated(self, action, parameter):
                self.calls += 1

        windows, action = (Window(), Window()), Gio.SimpleAction(name="go")
        for window in windows:
            action.connect("activate", window.activated)
        action.activate()
        action.activate()
        await settle()
        self.assertEqual([window.calls for window in windows], [1, 1])

    async def test_waiting_for_signals_and_properties(self):
        emitter = Emitter()
        first, every = Weft.wait_signal(emitter, "rang"), Weft.signals(emitter, "rang")
        waits = [
            Weft.wait_property(emitter, "level", *wanted)
            for wanted in ((), (2,), (lambda n: n > 2,))
        ]
        for count in 1, 2, 3:
            emitter.emit("rang", count, "text")
            emitter.level = count
        every.close()
        self.assertEqual(((await first)[0], (await first)[-1]), (1, "text"))
        self.assertEqual([count async for count, _ in every], [1, 2, 3])
        self.assertEqual(await Weft.all(waits), [1, 2, 3])

    async def test_destroyed_emitter_fails_the_wait(self):
        with self.assertRaises(GLib.Error) as caught:
            await Weft.wait_signal(Emitter(), "rang")
        self.assert_error(caught.exception, Weft.Error.EMITTER_GONE)


class Combinators(support.Case):
    async def test_native_outcomes_pass_through(self):
        value, error, trail = [], Custom(), []
        self.assertIs((await Weft.all([asyncio.sleep(0, value), Weft.sleep(0)]))[0], value)
        self.assertIs(await Weft.any([fail(Custom()), asyncio.sleep(0.001, value)]), value)
        self.assertIs(await Weft.shield(asyncio.sleep(0, value)), value)
        self.assertIs((await Weft.all_settled([fail(error)]))[0].exception(), error)
        for combine in Weft.all, Weft.race:
            with self.assertRaises(Custom) as caught:
                await combine([forever(trail), fail(error)])
            self.assertIs(caught.exception, error)
        self.assertEqual(trail, ["cleaned up"] * 2)

    async def test_retry(self):
        self.use_virtual_clock()
        outcomes = [asyncio.sleep(0, "third"), fail(Custom()), fail(Custom())]
        self.assertEqual(await Weft.retry(outcomes.pop), "third")
        self.assertRaises(TypeError, Weft.retry, Weft.Future())

    async def test_as_completed(self):
        self.use_virtual_clock()
        ended = Weft.as_completed(asyncio.sleep(delay, delay) for delay in (3, 1, 2))
        self.assertEqual([future.result() async for future in ended], [1, 2, 3])


async def countdown(error=None):
    for number in 3, 1, 2:
        yield number
    if error:
        raise error


def nap(number):
    return asyncio.sleep(number, number)


class Maps(support.Case):
    async def test_every_kind_of_input(self):
        self.use_virtual_clock()
        for items in [3, 1, 2], iter([3, 1, 2]), countdown():
            self.assertEqual(await Weft.map(nap, items, limit=2).collect(), [3, 1, 2])
        self.assertEqual(
            [n async for n in Weft.map(nap, countdown(), limit=3, ordered=False)], [1, 2, 3]
        )
        self.assertEqual(await Weft.map(nap, [], limit=1).collect(), [])

    async def test_failures_are_native(self):
        self.use_virtual_clock()
        error = Custom()
        for make in (
            lambda: Weft.map(fail, [error], limit=1),
            lambda: Weft.map(nap, countdown(error), limit=1),
        ):
            for read in Weft.Map.collect, Weft.Map.run, drain:
                with self.assertRaises(Custom) as caught:
                    await read(make())
                self.assertIs(caught.exception, error)
        self.assertEqual(
            await Weft.map(fail, [error], limit=1, return_exceptions=True).collect(), [error]
        )

    async def test_future_keeps_its_map_going(self):
        running = Weft.map(nap, iter([0, 0, 0]), limit=1).collect_future()
        gc.collect()
        self.assertEqual([future.result() for future in await running], [0, 0, 0])

    async def test_leaving_early_stops_an_endless_input(self):
        trail = []

        def work(number):
            return forever(trail) if number else asyncio.sleep(0.01)

        async with Weft.map(work, itertools.count(), limit=3) as outcomes:
            async for _ in outcomes:
                await settle()
                break
        self.assertEqual(trail, ["cleaned up"] * 3)


async def drain(items):
    return [item async for item in items]


support.main()
