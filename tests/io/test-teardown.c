/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every kind of pending work, ended in every way, by a program that does not own its context
 * between runs. */

#include <gio/gunixinputstream.h>
#include <glib-unix.h>

#include "test-support.h"

#define MS G_TIME_SPAN_MILLISECOND
#define PATIENCE G_TIME_SPAN_MINUTE

typedef enum
{
  END_CANCEL,
  END_CANCEL_FROM_THREAD,
  END_CANCEL_ALL,
  END_CLOSE,
  END_FREE_CONTEXT,
  END_FREE_CONTEXT_OF_ENDED_THREAD,
} End;

typedef struct
{
  End end;
  GMainContext *context; /* NULL for the default one */
  GPtrArray *futures;
  GPtrArray *objects;
  int pipe[2];
  int n_held; /* how often the scene is some work's data */
} Scene;

static gpointer
hold (Scene *scene)
{
  scene->n_held++;

  return scene;
}

static void
release (gpointer data)
{
  ((Scene *) data)->n_held--;
}

static gpointer
keep (Scene *scene, gpointer object)
{
  g_ptr_array_add (scene->objects, object);

  return object;
}

static void
expect_cancelled (Scene *scene, gpointer future)
{
  g_ptr_array_add (scene->futures, future);
}

static WeftFuture *
start_sleeper (gpointer scene)
{
  return WEFT_FUTURE (weft_spawn (test_sleep_forever, hold (scene), release));
}

static WeftFuture *
chain_sleeper (WeftFuture *source, gpointer scene)
{
  return start_sleeper (scene);
}

static gboolean
map_sleeper (const GValue *item, guint index, gpointer data, GError **error)
{
  return test_sleep_forever (NULL, error);
}

static gboolean
spin_until_cancelled (gpointer data, GError **error)
{
  while (weft_check_cancelled (error))
    g_usleep (MS);

  return FALSE;
}

static gboolean
call_sleeper (gpointer data, GError **error)
{
  return weft_job_call_in_loop (test_sleep_forever, NULL, NULL, error);
}

static gboolean
receive (gpointer channel, GError **error)
{
  return weft_channel_receive (channel, NULL, error);
}

static gboolean
read_through_gio (gpointer input, GError **error)
{
  g_auto (WeftCall) call = WEFT_CALL_INIT;
  char byte;

  g_input_stream_read_async (input, &byte, 1, G_PRIORITY_DEFAULT, WEFT_ASYNC (&call));

  return g_input_stream_read_finish (input, weft_call_wait (&call), error) >= 0;
}

static void
start_flows (Scene *scene)
{
  WeftTaskGroup *group = keep (scene, weft_task_group_new_full (WEFT_GROUP_CANCEL_ON_ERROR, 1));
  WeftTaskSlot *queue = keep (scene, weft_task_slot_new (WEFT_SLOT_QUEUE, 0));
  WeftTaskSlot *debounced = keep (scene, weft_task_slot_new (WEFT_SLOT_REPLACE, G_TIME_SPAN_HOUR));
  WeftFuture *inputs[] = { keep (scene, start_sleeper (scene)), keep (scene, weft_future_new ()) };
  WeftMap *maps[3];

  for (int i = 0; i < 2; i++)
    {
      weft_task_group_spawn (group, test_sleep_forever, hold (scene), release);
      expect_cancelled (scene, weft_task_slot_start (queue, start_sleeper, hold (scene), release));
    }
  expect_cancelled (scene, weft_task_group_wait_future (group));
  expect_cancelled (scene, weft_task_slot_wait_future (queue));
  expect_cancelled (scene, weft_task_slot_start (debounced, start_sleeper, hold (scene), release));
  expect_cancelled (scene, weft_all_future (inputs, 2));
  expect_cancelled (scene, weft_race_future (inputs + 1, 1));
  expect_cancelled (scene, weft_timeout_future (keep (scene, start_sleeper (scene)), PATIENCE));
  expect_cancelled (scene, weft_shield_future (inputs[1]));
  expect_cancelled (scene, weft_future_and_then (keep (scene, weft_sleep_future (0)), chain_sleeper,
                                                 hold (scene), release));
  expect_cancelled (scene, weft_retry_future (NULL, start_sleeper, hold (scene), release));

  for (int i = 0; i < 3; i++)
    maps[i] = keep (scene, weft_map_new_with_body (2, 0, map_sleeper, hold (scene), release));
  weft_map_set_count (maps[0], 5);
  weft_map_set_count (maps[1], 5);
  weft_map_set_generator (maps[2],
                          keep (scene, weft_generator_new (test_sleep_forever, NULL, NULL)));
  expect_cancelled (scene, weft_map_collect_future (maps[0]));
  expect_cancelled (scene, weft_map_next_future (maps[1]));
  expect_cancelled (scene, weft_map_run_future (maps[2]));
}

static void
start_waits (Scene *scene)
{
  WeftChannel *channel = keep (scene, weft_channel_new (G_TYPE_STRING, 0));
  WeftSelect *select = keep (scene, weft_select_new ());

  weft_select_add_receive (select, channel);
  expect_cancelled (scene, start_sleeper (scene));
  expect_cancelled (scene, weft_sleep_future (G_TIME_SPAN_HOUR));
  expect_cancelled (scene, weft_spawn (receive, channel, NULL));
  expect_cancelled (scene, weft_channel_receive_future (channel));
  expect_cancelled (scene, weft_select_wait_future (select));
  expect_cancelled (scene, weft_event_wait_future (keep (scene, weft_event_new ())));
  expect_cancelled (scene, weft_semaphore_acquire_future (keep (scene, weft_semaphore_new (0))));
  expect_cancelled (scene, weft_ticker_wait_future (keep (scene, weft_ticker_new (PATIENCE))));
  expect_cancelled (scene, weft_run_in_thread (receive, channel, NULL));
  expect_cancelled (scene, weft_run_in_thread (spin_until_cancelled, hold (scene), release));
  expect_cancelled (scene, weft_run_in_thread (call_sleeper, hold (scene), release));
}

static void
start_io (Scene *scene)
{
  GInputStream *input = keep (scene, g_unix_input_stream_new (scene->pipe[0], FALSE));
  WeftStream *stream = keep (scene, weft_stream_new_for_streams (input, NULL));

  expect_cancelled (scene, weft_stream_read_line_future (stream));
  expect_cancelled (scene, weft_stream_read_future (stream, 1));
  expect_cancelled (scene, weft_wait_fd_future (scene->pipe[0], G_IO_IN));
  expect_cancelled (scene, weft_wait_signal_future (stream, "notify"));
  expect_cancelled (scene, weft_wait_unix_signal_future (SIGUSR2));
  expect_cancelled (scene,
                    weft_run_command_future ((const char *[]){ "sleep", "600", NULL }, PATIENCE));

  /* A GIO call keeps its context alive. */
  if (scene->context == NULL)
    expect_cancelled (
        scene, weft_spawn (read_through_gio,
                           keep (scene, g_unix_input_stream_new (scene->pipe[0], FALSE)), NULL));
}

static void
run_briefly (GMainContext *context)
{
  g_autoptr (WeftFuture) pause = weft_sleep_future (30 * MS);

  while (!weft_future_is_done (pause))
    g_main_context_iteration (context, TRUE);
}

static gpointer
set_up (gpointer data)
{
  Scene *scene = data;

  if (scene->context != NULL)
    g_main_context_push_thread_default (scene->context);

  start_flows (scene);
  start_waits (scene);
  start_io (scene);
  if (g_str_has_suffix (g_test_get_path (), "/after-a-run"))
    run_briefly (scene->context);

  if (scene->context != NULL)
    g_main_context_pop_thread_default (scene->context);

  return NULL;
}

static gpointer
cancel_each (gpointer data)
{
  Scene *scene = data;

  for (guint i = 0; i < scene->futures->len; i++)
    weft_future_cancel (scene->futures->pdata[i]);

  return NULL;
}

static void
end_scene (Scene *scene)
{
  g_autoptr (WeftFuture) ended = NULL;

  if (scene->context != NULL)
    g_main_context_unref (scene->context);
  else if (scene->end == END_CANCEL)
    cancel_each (scene);
  else if (scene->end == END_CANCEL_FROM_THREAD)
    g_thread_join (g_thread_new ("canceller", cancel_each, scene));
  else if (scene->end == END_CANCEL_ALL)
    ended = weft_loop_cancel_all (weft_loop_get_current (), PATIENCE);
  else
    g_assert_true (weft_loop_close (weft_loop_get_current (), PATIENCE, NULL));

  if (ended != NULL)
    g_assert_true (weft_loop_run_until_complete (weft_loop_get_current (), ended, NULL));
  for (guint i = 0; scene->end < END_CANCEL_ALL && i < scene->futures->len; i++)
    while (!weft_future_is_done (scene->futures->pdata[i]))
      g_main_context_iteration (NULL, TRUE);
}

static void
test_everything_ends (gconstpointer end)
{
  Scene scene = { GPOINTER_TO_INT (end), NULL, g_ptr_array_new_with_free_func (g_object_unref),
                  g_ptr_array_new_with_free_func (g_object_unref) };

  g_assert_true (g_unix_open_pipe (scene.pipe, FD_CLOEXEC, NULL));
  if (scene.end >= END_FREE_CONTEXT)
    scene.context = g_main_context_new ();
  if (scene.end == END_FREE_CONTEXT_OF_ENDED_THREAD)
    g_thread_join (g_thread_new ("worker", set_up, &scene));
  else
    set_up (&scene);

  end_scene (&scene);
  for (guint i = 0; i < scene.futures->len; i++)
    {
      g_test_message ("future %u", i);
      g_assert_error (weft_future_get_error (scene.futures->pdata[i]), G_IO_ERROR,
                      G_IO_ERROR_CANCELLED);
    }

  g_ptr_array_unref (scene.futures);
  g_ptr_array_unref (scene.objects);
  g_assert_true (weft_loop_close (weft_loop_get_current (), PATIENCE, NULL));
  g_assert_cmpint (scene.n_held, ==, 0);
  close (scene.pipe[0]);
  close (scene.pipe[1]);
}

static gboolean
count_input_when_told (gpointer started, GError **error)
{
  const char *argv[] = { "sh", "-c", "trap 'exec wc -c' USR1; echo; while :; do sleep 0.01; done",
                         NULL };
  g_autoptr (WeftCommand) command = weft_command_new (argv, WEFT_COMMAND_STREAM_STDOUT);
  g_autoptr (GBytes) input = g_bytes_new_take (g_malloc0 (1000000), 1000000);
  g_autoptr (WeftProcess) process = NULL;
  g_autofree char *count = NULL;
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;

  weft_scope_enter_shielded (&scope, WEFT_FOREVER);
  weft_command_set_input (command, input);
  process = weft_command_start (command, NULL);
  weft_scope_add (&scope, WEFT_FUTURE (process));
  g_free (weft_stream_read_line (weft_process_get_stream (process), NULL));

  /* The child may be heard before the loop has learnt its number. */
  while (weft_process_get_pid (process) == 0)
    g_assert_true (weft_sleep (MS, NULL));

  weft_future_set_int (started, weft_process_get_pid (process));
  count = weft_stream_read_line (weft_process_get_stream (process), NULL);
  g_assert_nonnull (count);
  g_assert_cmpstr (g_strstrip (count), ==, "1000000");

  return weft_scope_leave (&scope, error);
}

static void
test_shielded_child_gets_all_its_input (void)
{
  WeftLoop *loop = weft_loop_get_current ();
  g_autoptr (WeftFuture) started = weft_future_new ();
  g_autoptr (WeftFuture) ended = NULL;

  weft_spawn_detached (count_input_when_told, started, NULL);
  g_assert_true (weft_loop_run_until_complete (loop, started, NULL));
  ended = weft_loop_cancel_all (loop, PATIENCE);
  test_drain ();

  g_assert_cmpint (weft_future_get_int (started, NULL), >, 0);
  kill (weft_future_get_int (started, NULL), SIGUSR1);
  g_assert_true (weft_loop_run_until_complete (loop, ended, NULL));
}

static void
test_close_follows_earlier_writes (void)
{
  WeftLoop *loop = weft_loop_get_current ();
  g_autoptr (GOutputStream) output = g_memory_output_stream_new_resizable ();
  g_autoptr (WeftStream) stream = weft_stream_new_for_streams (NULL, output);
  g_autoptr (WeftFuture) written = weft_stream_write_string_future (stream, "last words");
  g_autoptr (WeftFuture) closed = weft_stream_close_future (stream);
  g_autoptr (GError) error = NULL;

  weft_loop_run_until_complete (loop, written, &error);
  g_assert_no_error (error);
  g_assert_true (weft_loop_run_until_complete (loop, closed, NULL));
  g_assert_cmpuint (g_memory_output_stream_get_data_size (G_MEMORY_OUTPUT_STREAM (output)), ==, 10);
}

int
main (int argc, char **argv)
{
  static const char *const ends[] = {
    "cancel", "cancel-from-thread", "cancel-all",
    "close",  "free-context",       "free-context-of-ended-thread"
  };

  g_test_init (&argc, &argv, NULL);

  for (guint i = 0; i < 2 * G_N_ELEMENTS (ends); i++)
    {
      g_autofree char *path = g_strdup_printf ("/teardown/%s/%s", ends[i / 2],
                                               i % 2 == 0 ? "before-any-run" : "after-a-run");

      g_test_add_data_func (path, GINT_TO_POINTER (i / 2), test_everything_ends);
    }
  test_add ("/teardown/shielded-child-gets-all-its-input", WEFT_CLOCK_REAL,
            test_shielded_child_gets_all_its_input);
  g_test_add_func ("/teardown/close-follows-earlier-writes", test_close_follows_earlier_writes);

  return g_test_run ();
}
