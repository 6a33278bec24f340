/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "soak.h"

#define N_CHILDREN 3

/* Goes with one piece of work, and sees that it ends once. */
typedef struct
{
  GThread *thread;
  int number;
  int choice;
  int n_settled;
  int n_released;
  atomic_bool running;
} Ticket;

static gboolean
chance (GRand *rand, int one_in)
{
  return g_rand_int_range (rand, 0, one_in) == 0;
}

static Ticket
open_ticket (GRand *rand)
{
  soak.open_tickets++;

  return (Ticket){ g_thread_self (), g_rand_int_range (rand, 1, 1 << 30),
                   g_rand_int_range (rand, 0, 64) };
}

static void
release_ticket (gpointer data)
{
  Ticket *ticket = data;

  g_assert_true (ticket->thread == g_thread_self () && !ticket->running);
  g_assert_cmpint (++ticket->n_released, ==, 1);
  soak.open_tickets--;
}

static void
on_settled (WeftFuture *future, gpointer data)
{
  Ticket *ticket = data;

  g_assert_true (ticket->thread == g_thread_self ());
  ticket->n_settled++;
}

static void
cancel_future (gpointer future)
{
  weft_future_cancel (future);
}

static void
post_anywhere (GRand *rand, WeftCallback func, WeftFuture *future)
{
  g_assert_true (weft_loop_post (soak.loops[g_rand_int_range (rand, 0, SOAK_N_LOOPS)], func,
                                 g_object_ref (future), g_object_unref));
}

/* Awaits @future, having perhaps cancelled it. Gives NULL if it succeeded or ended as cancelled. */
static const GError *
see_through (GRand *rand, WeftFuture *future, Ticket *ticket, int cancel_one_in)
{
  gboolean cancels = chance (rand, cancel_one_in);

  weft_future_add_done_callback (future, on_settled, ticket, NULL);
  if (cancels && chance (rand, 2))
    weft_yield (NULL);

  if (cancels && chance (rand, 2))
    post_anywhere (rand, cancel_future, future);
  else if (cancels)
    weft_future_cancel (future);

  /* An await of what is done need not suspend, and the callback may still be on its way. */
  weft_await (future, NULL);
  for (int i = 0; i < 10000 && ticket->n_settled == 0; i++)
    weft_sleep (i, NULL);
  g_assert_cmpint (ticket->n_settled, ==, 1);

  if (!weft_future_is_cancelled (future))
    return weft_future_get_error (future);

  g_assert_true (cancels);
  soak.n_cancelled++;

  return NULL;
}

/* Takes @future, whose data is @ticket and whose result is the ticket's number. */
static void
expect_number (GRand *rand, WeftFuture *future, Ticket *ticket)
{
  const GError *error = see_through (rand, future, ticket, 4);

  g_assert_no_error (error);
  g_assert_true (weft_future_is_cancelled (future) ||
                 weft_future_get_int (future, NULL) == ticket->number);
  g_assert_cmpint (ticket->n_released, ==, 1);
  g_object_unref (future);
}

static void
settle_with_one (gpointer future)
{
  weft_future_set_int (future, 1);
}

static void
race_to_settle (GRand *rand)
{
  g_autoptr (WeftFuture) future = weft_future_new ();
  Ticket ticket = open_ticket (rand);
  const GError *error;

  post_anywhere (rand, settle_with_one, future);
  post_anywhere (rand, settle_with_one, future);
  error = see_through (rand, future, &ticket, 3);
  g_assert_no_error (error);
  g_assert_false (weft_future_set_int (future, 2));
  release_ticket (&ticket);
}

static gboolean
task_body (gpointer data, GError **error)
{
  Ticket *ticket = data;

  return (ticket->choice == 0 ? weft_sleep (100, error) : weft_yield (error)) &&
         weft_return_int (ticket->number);
}

static void
spawn_task (GRand *rand)
{
  Ticket ticket = open_ticket (rand);
  WeftStart start = chance (rand, 2) ? WEFT_START_EAGER : WEFT_START_LAZY;

  expect_number (
      rand,
      WEFT_FUTURE (weft_spawn_at (start, task_body, &ticket, release_ticket, "task", G_STRLOC)),
      &ticket);
}

static gboolean
job_body (gpointer data, GError **error)
{
  Ticket *ticket = data;
  gboolean ok = TRUE;

  ticket->running = TRUE;
  weft_report_progress (0.5);
  if (ticket->choice < 4)
    ok = weft_job_call_in_loop (task_body, ticket, NULL, error);
  else if (ticket->choice < 20)
    ok = !g_cancellable_set_error_if_cancelled (weft_get_cancellable (), error);
  ticket->running = FALSE;

  return ok && weft_return_int (ticket->number);
}

static void
run_thread_job (GRand *rand)
{
  Ticket ticket = open_ticket (rand);

  expect_number (rand,
                 weft_run_in_executor (chance (rand, 2) ? soak.threads : NULL, job_body, &ticket,
                                       release_ticket),
                 &ticket);
}

static void
assert_cut_short (const GError *error)
{
  if (error != NULL && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);

  soak.n_cancelled += error != NULL;
}

static void
run_scope (GRand *rand)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  g_autoptr (WeftFuture) job = NULL;
  g_autoptr (GError) error = NULL;
  Ticket tickets[N_CHILDREN];

  for (int i = 0; i < N_CHILDREN; i++)
    tickets[i] = open_ticket (rand);

  weft_scope_enter_timeout (&scope, g_rand_int_range (rand, 0, 2000));
  job = weft_run_in_thread (job_body, &tickets[0], release_ticket);
  weft_scope_add (&scope, job);
  for (int i = 1; i < N_CHILDREN; i++)
    weft_scope_spawn (&scope, task_body, &tickets[i], release_ticket);

  if (chance (rand, 4))
    weft_scope_cancel (&scope);

  weft_scope_leave (&scope, &error);
  assert_cut_short (error);
  for (int i = 0; i < N_CHILDREN; i++)
    g_assert_cmpint (tickets[i].n_released, ==, 1);
}

static void
use_channel (GRand *rand)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  int item = g_rand_int_range (rand, 1, 1 << 30);
  g_autoptr (GError) error = NULL;

  weft_scope_enter_timeout (&scope, g_rand_int_range (rand, 0, 300));
  if (chance (rand, 2))
    soak.channel_balance += weft_channel_send_int (soak.channel, item, &error) ? item : 0;
  else
    soak.channel_balance -= weft_channel_receive_int (soak.channel, &item, &error) ? item : 0;

  weft_scope_leave (&scope, &error);
  assert_cut_short (error);
}

static void
use_semaphore (GRand *rand)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  g_autoptr (GError) error = NULL;

  weft_scope_enter_timeout (&scope, g_rand_int_range (rand, 0, 300));
  if (weft_semaphore_acquire (soak.semaphore, &error))
    {
      g_assert_cmpint (++soak.holders, <=, SOAK_PERMITS);
      weft_yield (&error);
      soak.holders--;
      weft_semaphore_release (soak.semaphore);
    }

  weft_scope_leave (&scope, &error);
  assert_cut_short (error);
}

/* Now and then the worker dies: at once, or by a timer that finds it idle or in some other job. */
static GVariant *
echo_or_die (GVariant *argument, gpointer data, GError **error)
{
  int number = g_variant_get_int32 (argument);

  if (number % 400 == 0)
    raise (SIGKILL);

  if (number % 400 == 1)
    setitimer (ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 1 + number / 400 % 2000 },
               NULL);

  return g_variant_ref (argument);
}

static void
call_worker (GRand *rand)
{
  Ticket ticket = open_ticket (rand);
  g_autoptr (WeftFuture) job =
      weft_executor_call (soak.processes, "echo", g_variant_new_int32 (ticket.number));
  const GError *error = see_through (rand, job, &ticket, 50);

  if (error != NULL)
    g_assert_error (error, WEFT_ERROR, WEFT_ERROR_WORKER_DIED);
  else if (!weft_future_is_cancelled (job))
    g_assert_cmpint (g_variant_get_int32 (weft_future_get_variant (job, NULL)), ==, ticket.number);

  soak.n_deaths += error != NULL;
  release_ticket (&ticket);
}

gboolean
soak_serve_connection (WeftStream *stream, gpointer data, GError **error)
{
  int number;

  while (weft_stream_read_exactly (stream, &number, sizeof number, NULL) && number % 16 != 0 &&
         weft_stream_write_all (stream, &number, sizeof number, NULL, NULL))
    continue;

  return TRUE;
}

/* The server hangs up on a multiple of 16, and the client when it is cancelled. */
static gboolean
converse (gpointer data, GError **error)
{
  Ticket *ticket = data;
  g_autoptr (WeftStream) stream = weft_connect (
      G_SOCKET_CONNECTABLE (soak.servers[ticket->choice % SOAK_N_LOOPS]), NULL, error);

  for (int number = ticket->number, echoed; stream != NULL && number < ticket->number + 4; number++)
    {
      if (!weft_stream_write_all (stream, &number, sizeof number, NULL, error))
        return FALSE;

      if (weft_stream_read_exactly (stream, &echoed, sizeof echoed, error))
        {
          g_assert_cmpint (echoed, ==, number);
          continue;
        }

      if (!g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT) || number % 16 != 0)
        return FALSE;

      soak.n_drops++;
      g_clear_error (error);
      break;
    }

  return stream != NULL && weft_return_int (ticket->number);
}

static void
connect_to_server (GRand *rand)
{
  Ticket ticket = open_ticket (rand);

  expect_number (rand, WEFT_FUTURE (weft_spawn (converse, &ticket, release_ticket)), &ticket);
}

static gboolean
save_and_load (gpointer data, GError **error)
{
  Ticket *ticket = data;
  g_autofree char *name = g_strdup_printf ("%p", data);
  g_autoptr (GFile) file = g_file_get_child (soak.folder, name);
  g_autoptr (GBytes) saved = g_bytes_new (&ticket->number, sizeof ticket->number);
  g_autoptr (WeftWalk) walk = weft_walk_new (soak.folder, WEFT_WALK_DETAILS);
  g_autoptr (WeftFileEntry) entry = NULL;
  g_autoptr (GBytes) loaded = NULL;
  gboolean exists = weft_file_save (file, saved, G_FILE_CREATE_NONE, error);

  if (exists && (entry = weft_walk_next (walk, error)) != NULL)
    loaded = weft_file_load (file, error);

  g_assert_cmpint (g_file_delete (file, NULL, NULL), ==, exists);

  return loaded != NULL && weft_return_int (*(const int *) g_bytes_get_data (loaded, NULL));
}

static void
use_files (GRand *rand)
{
  Ticket ticket = open_ticket (rand);

  expect_number (rand, WEFT_FUTURE (weft_spawn (save_and_load, &ticket, release_ticket)), &ticket);
}

static gboolean
echo_in_child (gpointer data, GError **error)
{
  g_autofree char *text = g_strdup_printf ("%d", ((Ticket *) data)->number);
  g_autoptr (WeftProcessOutput) output =
      weft_run_command ((const char *[]){ "echo", text, NULL }, WEFT_FOREVER, error);

  return output != NULL &&
         weft_return_int (g_ascii_strtoll (
             g_bytes_get_data (weft_process_output_get_stdout (output), NULL), NULL, 10));
}

static void
run_command (GRand *rand)
{
  Ticket ticket = open_ticket (rand);

  expect_number (rand, WEFT_FUTURE (weft_spawn (echo_in_child, &ticket, release_ticket)), &ticket);
}

static const struct
{
  void (*run) (GRand *rand);
  int share; /* of 10,000 */
} operations[] = {
  { race_to_settle, 2000 }, { spawn_task, 2000 },      { run_thread_job, 2000 },
  { use_channel, 1500 },    { use_semaphore, 1000 },   { run_scope, 1125 },
  { call_worker, 300 },     { connect_to_server, 50 }, { use_files, 20 },
  { run_command, 5 },
};

void
soak_run_operation (GRand *rand)
{
  int draw = g_rand_int_range (rand, 0, 10000);
  gsize i = 0;

  while ((draw -= operations[i].share) >= 0)
    i++;

  operations[i].run (rand);
}

void
soak_register_jobs (void)
{
  weft_register_job ("echo", "i", echo_or_die, NULL, NULL);
}
