/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <alloca.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "test-support.h"

#define KIB ((gsize) 1 << 10)
#define MIB ((gsize) 1 << 20)
#define MAX_FILLER_MAPPINGS (1 << 21)

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED TRUE
#elif defined(__has_feature)
#define SANITIZED (__has_feature (address_sanitizer) || __has_feature (thread_sanitizer))
#else
#define SANITIZED FALSE
#endif

/* The number after @label in a file of /proc. */
static gsize
read_number (const char *path, const char *label)
{
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  g_assert_nonnull (strstr (text, label));
  return g_ascii_strtoull (strstr (text, label) + strlen (label), NULL, 10);
}

static gsize
read_memory (const char *label)
{
  return read_number ("/proc/self/status", label) * KIB;
}

/* Tests that measure or cap the process get a fresh one. Returns whether this is it. */
static gboolean
enter_own_process (void)
{
  if (g_test_subprocess ())
    return TRUE;

  if (SANITIZED || !g_file_test ("/proc/sys/vm/max_map_count", G_FILE_TEST_EXISTS))
    {
      g_test_skip ("Needs Linux, and no sanitizer that maps memory of its own");
      return FALSE;
    }

  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
  g_test_trap_assert_passed ();
  return FALSE;
}

/* Fills so many bytes of the stack, and checks them after others have run. */
static gboolean
use_stack (gpointer data, GError **error)
{
  gsize size = GPOINTER_TO_SIZE (data);
  volatile char *bytes = memset (alloca (size), (char) size, size);

  if (!weft_yield (error))
    return FALSE;

  return bytes[0] == (char) size && bytes[size - 1] == (char) size;
}

static gboolean
run_sized (gsize stack_size, gsize used, GError **error)
{
  g_autoptr (WeftCoroutine) coroutine =
      weft_coroutine_new_with_stack_size (use_stack, GSIZE_TO_POINTER (used), NULL, stack_size);
  g_autoptr (WeftFuture) task = weft_ensure_future (G_OBJECT (coroutine));

  return weft_loop_run_until_complete (weft_loop_get_current (), task, error);
}

static gboolean
wait_for_gate (gpointer gate, GError **error)
{
  return weft_await (gate, error);
}

static GPtrArray *
spawn_many (guint n_tasks, WeftFunc func, gpointer data)
{
  GPtrArray *tasks = g_ptr_array_new_full (n_tasks, g_object_unref);

  for (guint i = 0; i < n_tasks; i++)
    {
      g_ptr_array_add (tasks, weft_spawn (func, data, NULL));
      weft_future_mark_observed (tasks->pdata[i]);
    }

  return tasks;
}

/* Lets the parked ones finish, and returns how many others had failed for want of a stack. */
static guint
finish (GPtrArray *tasks, WeftFuture *gate)
{
  guint n_failed = 0;

  weft_future_set_result (gate, NULL);
  weft_loop_run_until_idle (weft_loop_get_current ());

  for (guint i = 0; i < tasks->len; i++)
    {
      const GError *error = weft_future_get_error (tasks->pdata[i]);

      g_assert_true (weft_future_is_done (tasks->pdata[i]));
      if (error != NULL)
        g_assert_error (error, WEFT_ERROR, WEFT_ERROR_NO_RESOURCES);
      n_failed += error != NULL;
    }

  return n_failed;
}

static void
test_sizes (void)
{
  g_assert_true (run_sized (0, 8 * MIB - 16 * KIB, NULL));
  g_assert_true (run_sized (1, 32 * KIB, NULL));
  g_assert_true (run_sized (200 * KIB, 184 * KIB, NULL));
  g_assert_true (run_sized (32 * MIB, 32 * MIB - 16 * KIB, NULL));
  g_assert_true (run_sized (1024 * MIB, 1, NULL));
}

static void
test_too_large (void)
{
  const gsize sizes[] = { 1024 * MIB + 1, G_MAXSIZE };

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_false (run_sized (sizes[i], 1, &error));
      g_assert_error (error, WEFT_ERROR, WEFT_ERROR_NO_RESOURCES);
    }
}

static void
test_not_executable (void)
{
  g_autofree char *maps = NULL;

  if (!enter_own_process ())
    return;

  g_assert_true (run_sized (0, 1, NULL));
  g_assert_true (g_file_get_contents ("/proc/self/maps", &maps, NULL, NULL));
  g_assert_null (strstr (maps, " rwxp "));
}

static void
test_parked_memory (void)
{
  const guint n_tasks = 5000;
  g_autoptr (WeftFuture) gate = NULL;
  g_autoptr (GPtrArray) tasks = NULL;
  gsize before;

  if (!enter_own_process ())
    return;

  gate = weft_future_new ();
  tasks = spawn_many (n_tasks, wait_for_gate, gate);
  before = read_memory ("RssAnon:") + read_memory ("VmPTE:");
  weft_loop_run_until_idle (weft_loop_get_current ());

  /* The top page and a page table each. Frames are larger without optimization or with ucontext. */
  g_assert_cmpuint (read_memory ("RssAnon:") + read_memory ("VmPTE:") - before, <,
                    (gsize) n_tasks * getpagesize () * 7 / 2);
  g_assert_cmpuint (finish (tasks, gate), ==, 0);
}

static gboolean
use_stack_and_wait (gpointer gate, GError **error)
{
  return use_stack (GSIZE_TO_POINTER (256 * KIB), error) && weft_await (gate, error);
}

/* Survivors keep their slabs mapped, but must not keep their neighbours' memory. */
static void
burst (GPtrArray *survivors, WeftFuture *late_gate)
{
  g_autoptr (WeftFuture) gate = weft_future_new ();
  g_autoptr (GPtrArray) tasks = spawn_many (500, use_stack_and_wait, gate);

  for (guint i = 0; i < 10; i++)
    {
      g_ptr_array_add (survivors, weft_spawn (wait_for_gate, late_gate, NULL));
      g_ptr_array_extend_and_steal (tasks, spawn_many (50, use_stack_and_wait, gate));
    }

  weft_loop_run_until_idle (weft_loop_get_current ());
  g_assert_cmpuint (read_memory ("RssAnon:"), >, 240 * MIB);
  g_assert_cmpuint (finish (tasks, gate), ==, 0);
}

static gsize memory_allowed;

static int
poll_if_trimmed (GPollFD *fds, guint n_fds, int timeout)
{
  if (timeout >= 0)
    return g_poll (fds, n_fds, timeout);

  g_assert_cmpuint (read_memory ("RssAnon:"), <, memory_allowed);
  memory_allowed = 0;
  return g_poll (fds, n_fds, 0);
}

/* The second burst follows so closely that the loop has to come back for it. */
static void
test_burst_is_given_back (void)
{
  GMainContext *context = g_main_context_get_thread_default ();
  g_autoptr (WeftFuture) late_gate = NULL;
  g_autoptr (GPtrArray) survivors = NULL;
  gsize before;

  if (!enter_own_process ())
    return;

  before = read_memory ("RssAnon:");
  late_gate = weft_future_new ();
  survivors = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < 2; i++)
    {
      burst (survivors, late_gate);
      g_main_context_set_poll_func (context, poll_if_trimmed);
      for (memory_allowed = before + 20 * MIB; memory_allowed > 0;)
        g_main_context_iteration (context, TRUE);
      g_main_context_set_poll_func (context, NULL);
    }

  g_assert_cmpuint (finish (survivors, late_gate), ==, 0);
}

static gpointer
run_loop_in_thread (gpointer n_tasks)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (WeftFuture) gate = NULL;
  g_autoptr (GPtrArray) tasks = NULL;

  g_main_context_push_thread_default (context);
  gate = weft_future_new ();
  tasks = spawn_many (GPOINTER_TO_UINT (n_tasks), use_stack_and_wait, gate);
  g_assert_cmpuint (finish (tasks, gate), ==, 0);
  g_assert_true (weft_loop_close (weft_loop_get_current (), WEFT_FOREVER, NULL));
  g_main_context_pop_thread_default (context);

  return NULL;
}

static void
test_threads_share_the_pool (void)
{
  GThread *threads[8];

  for (guint round = 0; round < 3; round++)
    {
      for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
        threads[i] = g_thread_new ("loop", run_loop_in_thread, GUINT_TO_POINTER (20));
      for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
        g_thread_join (threads[i]);
    }
}

static void
test_ended_thread_keeps_nothing (void)
{
  gsize before = 0;

  if (!enter_own_process ())
    return;

  for (guint i = 0; i < 100; i++)
    {
      g_thread_join (g_thread_new ("loop", run_loop_in_thread, GUINT_TO_POINTER (1)));
      if (i == 0)
        before = read_memory ("VmSize:");
    }

  g_assert_cmpuint (read_memory ("VmSize:"), <, before + 200 * MIB);
}

static void
test_address_space_cap (void)
{
  g_autoptr (WeftFuture) gate = NULL;
  g_autoptr (GPtrArray) tasks = NULL;
  g_autofree char *room = NULL;
  struct rlimit limit;
  guint n_failed;

  if (!enter_own_process ())
    return;

  g_assert_no_errno (getrlimit (RLIMIT_AS, &limit));
  limit.rlim_cur = read_memory ("VmSize:") + 300 * MIB;
  g_assert_no_errno (setrlimit (RLIMIT_AS, &limit));

  gate = weft_future_new ();
  tasks = spawn_many (100, wait_for_gate, gate);
  weft_loop_run_until_idle (weft_loop_get_current ());
  room = g_try_malloc (12 * MIB);
  g_assert_nonnull (room);

  n_failed = finish (tasks, gate);
  g_assert_cmpuint (n_failed, >=, 70);
  g_assert_cmpuint (n_failed, <=, 75);
  g_assert_true (run_sized (0, 1, NULL));
}

/* Neighbours with different protections are not merged. Returns how many could be mapped. */
static guint
fill_mappings (gpointer *pages, guint most)
{
  guint n = 0;

  for (; n < most; n++)
    {
      pages[n] = mmap (NULL, 1, n % 2 ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (pages[n] == MAP_FAILED)
        break;
    }

  return n;
}

static void
test_mappings_cap (void)
{
  g_autoptr (WeftFuture) gate = NULL;
  g_autoptr (GPtrArray) tasks = NULL;
  g_autofree gpointer *pages = NULL;
  guint n_pages;

  if (!enter_own_process ())
    return;
  if (read_number ("/proc/sys/vm/max_map_count", "") >= MAX_FILLER_MAPPINGS)
    return;

  gate = weft_future_new ();
  tasks = spawn_many (4, wait_for_gate, gate);
  pages = g_new (gpointer, MAX_FILLER_MAPPINGS);

  /* The heap cannot grow meanwhile, so this leaves some room in it. */
  g_free (g_string_free (g_string_sized_new (60 * KIB), FALSE));
  n_pages = fill_mappings (pages, MAX_FILLER_MAPPINGS);
  weft_loop_run_until_idle (weft_loop_get_current ());
  while (n_pages > 0)
    munmap (pages[--n_pages], 1);

  g_assert_cmpuint (finish (tasks, gate), ==, tasks->len);
  g_assert_true (run_sized (0, 1, NULL));
}

/* More fibers than mprotect() can guard under Linux's usual limit. */
static void
test_guards_leave_mappings (void)
{
  g_autoptr (WeftFuture) gate = NULL;
  g_autoptr (GPtrArray) tasks = NULL;
  gpointer pages[1000];

  if (!enter_own_process ())
    return;

  gate = weft_future_new ();
  tasks = spawn_many (34000, wait_for_gate, gate);
  weft_loop_run_until_idle (weft_loop_get_current ());

  g_assert_cmpuint (fill_mappings (pages, G_N_ELEMENTS (pages)), ==, G_N_ELEMENTS (pages));
  g_assert_cmpuint (finish (tasks, gate), <, 4000);
}

static gboolean
hold_memory_forever (gpointer data, GError **error)
{
  g_autofree char *held = g_strdup ("reachable only from this stack");

  return test_sleep_forever (held, error) && *held != '\0';
}

/* Under LeakSanitizer, a report makes the process fail. */
static void
test_exit_with_parked_fiber (void)
{
  if (g_test_subprocess ())
    {
      weft_spawn_detached (hold_memory_forever, NULL, NULL);
      weft_loop_run_until_idle (weft_loop_get_current ());
      exit (0);
    }

  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
  g_test_trap_assert_passed ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add ("/stack/is-as-large-as-asked", WEFT_CLOCK_REAL, test_sizes);
  test_add ("/stack/too-large-is-refused", WEFT_CLOCK_REAL, test_too_large);
  test_add ("/stack/is-not-executable", WEFT_CLOCK_REAL, test_not_executable);
  test_add ("/stack/is-committed-lazily", WEFT_CLOCK_REAL, test_parked_memory);
  test_add ("/stack/burst-is-given-back", WEFT_CLOCK_REAL, test_burst_is_given_back);
  test_add ("/stack/threads-share-the-pool", WEFT_CLOCK_REAL, test_threads_share_the_pool);
  test_add ("/stack/ended-thread-keeps-nothing", WEFT_CLOCK_REAL, test_ended_thread_keeps_nothing);
  test_add ("/stack/no-address-space-is-an-error", WEFT_CLOCK_REAL, test_address_space_cap);
  test_add ("/stack/no-mapping-is-an-error", WEFT_CLOCK_REAL, test_mappings_cap);
  test_add ("/stack/guards-leave-mappings-spare", WEFT_CLOCK_REAL, test_guards_leave_mappings);
  g_test_add_func ("/stack/exit-with-a-parked-fiber-is-clean", test_exit_with_parked_fiber);

  return g_test_run ();
}
