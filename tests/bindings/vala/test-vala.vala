// SPDX-License-Identifier: LGPL-2.1-or-later

[CCode (cname = "g_test_get_path")]
extern unowned string get_test_path ();

errordomain OwnError {
    BROKEN
}

async void results_arrive () throws Error {
    var text = new Weft.Future ();
    var object = new Weft.Future ();
    var menu = new Menu ();

    text.set_string ("text");
    object.set_object (menu);
    assert_cmpstr ((string) yield text.wait_async (), EQ, "text");
    assert_true ((yield object.wait_async ()).get_object () == menu);
    yield Weft.sleep_future (1).wait_async ();
}

async void errors_keep_their_type () throws Error {
    var channel = new Weft.Channel (typeof (int), 1);
    var task = Weft.spawn (() => {
        throw new OwnError.BROKEN ("broken");
    });

    try {
        yield task.wait_async ();
        assert_not_reached ();
    } catch (OwnError.BROKEN error) {
        assert_cmpstr (error.message, EQ, "broken");
    }

    yield channel.send_future (7).wait_async ();
    channel.close ();
    assert_cmpint ((int) yield channel.receive_future ().wait_async (), EQ, 7);
    try {
        yield channel.receive_future ().wait_async ();
        assert_not_reached ();
    } catch (Weft.Error.CLOSED error) {
    }
}

async void cancelling_waits_for_the_task () throws Error {
    var cancellable = new Cancellable ();
    var cleaned = false;
    var task = Weft.spawn (() => {
        try {
            cancellable.cancel ();
            return Weft.sleep (Weft.FOREVER);
        } finally {
            cleaned = true;
        }
    });

    try {
        yield task.wait_async (cancellable);
        assert_not_reached ();
    } catch (IOError.CANCELLED error) {
        assert_true (cleaned);
    }
}

async void closures_run_on_fibers_and_threads () throws Error {
    var factor = 6;
    unowned var main_thread = Thread.self<void*> ();
    var task = Weft.ensure_future (Weft.Coroutine.create (() => {
        var job = Weft.run_in_thread (() => {
            assert_true (Thread.self<void*> () != main_thread);
            return Weft.return_int (factor * 7);
        });

        Weft.yield ();
        Weft.await (job);
        return Weft.return_int (job.get_int ());
    }));

    assert_cmpint ((int) yield task.wait_async (), EQ, 42);
}

async void async_method_becomes_a_task () throws Error {
    var cancellable = new Cancellable ();
    var task = new Weft.Task.foreign ("nap", cancellable);
    var nap = Weft.sleep_future (Weft.FOREVER);

    nap.wait_async.begin (cancellable, (_, result) => {
        try {
            task.finish_foreign (nap.wait_async.end (result), null);
        } catch (Error error) {
            task.finish_foreign (null, error);
        }
    });

    try {
        yield Weft.timeout_future (task, 1).wait_async ();
        assert_not_reached ();
    } catch (IOError.TIMED_OUT error) {
        assert_true (nap.is_cancelled ());
    }
}

async void run_case (string name) {
    try {
        switch (name) {
            case "results-arrive": yield results_arrive (); break;
            case "errors-keep-their-type": yield errors_keep_their_type (); break;
            case "cancelling-waits-for-the-task": yield cancelling_waits_for_the_task (); break;
            case "closures-run-anywhere": yield closures_run_on_fibers_and_threads (); break;
            case "async-method-becomes-a-task": yield async_method_becomes_a_task (); break;
            default: assert_not_reached ();
        }
    } catch (Error error) {
        assert_no_error (error);
    }
}

void run_named_case () {
    var loop = Weft.Loop.get_current ();

    run_case.begin (Path.get_basename (get_test_path ()), () => loop.stop ());
    loop.run_forever ();
}

int main (string[] args) {
    string[] names = {
        "results-arrive", "errors-keep-their-type", "cancelling-waits-for-the-task",
        "closures-run-anywhere", "async-method-becomes-a-task",
    };

    Test.init (ref args);
    foreach (var name in names)
        Test.add_func ("/vala/" + name, run_named_case);

    return Test.run ();
}
