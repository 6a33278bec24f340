// SPDX-License-Identifier: LGPL-2.1-or-later

// What introspection leaves out. Vala compiles to C, so it can suspend on a fiber and use macros.

[CCode (cheader_filename = "weft.h")]
namespace Weft {
    public abstract class Coroutine : GLib.Object {
        [CCode (cname = "weft_coroutine_new")]
        public static Weft.Coroutine create (owned Weft.Func func);
        [CCode (cname = "weft_coroutine_new_stackless")]
        public static Weft.Coroutine create_stackless (owned Weft.StepFunc step);
    }

    public static Weft.Task spawn (owned Weft.Func func);
    public static Weft.Future run_in_thread (owned Weft.Func func);

    public static bool await (Weft.Future future) throws GLib.Error;
    public static bool sleep (GLib.TimeSpan duration) throws GLib.Error;
    public static bool @yield () throws GLib.Error;
}
