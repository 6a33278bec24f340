// SPDX-License-Identifier: LGPL-2.1-or-later

// A task sleeps for a second, and an async method waits for its result.

async void show_result (Weft.Future future) {
    try {
        print ("%s\n", (string) yield future.wait_async ());
    } catch (Error error) {
        printerr ("%s\n", error.message);
    }
}

void main () {
    var loop = Weft.Loop.get_current ();
    var task = Weft.spawn (() => {
        Weft.sleep (TimeSpan.SECOND);
        return Weft.return_string ("Future is done!");
    });

    show_result.begin (task, () => loop.stop ());
    loop.run_forever ();
}
