/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GJS as a plug-in brings it: after fibers have run, and with its symbols kept to itself. */

#include <dlfcn.h>

#include "test-support.h"

static void *library;
static GObject *gjs;

static void
load_gjs (gpointer data)
{
  GObject *(*context_new) (void);

  library = dlopen ("libgjs.so.0", RTLD_NOW | RTLD_LOCAL);
  g_assert_nonnull (library);
  context_new = dlsym (library, "gjs_context_new");
  gjs = context_new ();
}

static void
test_loaded_late (void)
{
  _Bool (*eval) (GObject * gjs, const char *script, gssize length, const char *name, int *status,
                 GError **error);
  g_autoptr (GError) error = NULL;
  int status = 0;

  weft_call_on_native_stack (load_gjs, NULL);
  eval = dlsym (library, "gjs_context_eval");
  eval (gjs, "try { (function f() { [0].map(f); })(); } catch { 42; }", -1, "test", &status,
        &error);

  g_assert_no_error (error);
  g_assert_cmpint (status, ==, 42);
}

int
main (int argc, char **argv)
{
  int status;

  g_test_init (&argc, &argv, NULL);
  test_add_task ("/interpreter/js/is-found-when-loaded-late", WEFT_CLOCK_REAL, test_loaded_late);
  status = g_test_run ();
  g_clear_object (&gjs);

  return status;
}
