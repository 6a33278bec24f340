/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-file-private.h"

#include <signal.h>
#include <sys/wait.h>

#include "weft-pipes-private.h"
#include "weft-typed.h"
#include "weft-unix.h"

/**
 * WeftProcess:
 *
 * A child process that [method@Weft.Command.start] has started, and the future of
 * its [class@Weft.ProcessOutput]. Its methods belong to the thread of its loop.
 *
 * It settles when the child has exited and been reaped, whoever still holds its
 * pipes. Cancelling it kills the child, with the child's process group, and
 * settles it once the child is reaped. So does closing the loop; dropping the
 * last reference does not.
 */
struct _WeftProcess
{
  WeftFuture parent_instance;

  WeftRecipe recipe;
  WeftPipes pipes;
  GPid spawned; /* the spawning job's own, until it is done */
  GPid pid;
  GArray *early_signals;

  WeftFuture *step;  /* the spawn, then the wait for the exit */
  WeftHandle *timer; /* the timeout, then the grace */

  GError *failure; /* why the child is being ended */
  WeftProcessOutput *output;
};

G_DEFINE_FINAL_TYPE (WeftProcess, weft_process, WEFT_TYPE_FUTURE)

static gboolean
has_flag (WeftProcess *self, WeftCommandFlags flag)
{
  return (self->recipe.flags & flag) != 0;
}

static WeftLoop *
get_loop (WeftProcess *self)
{
  return weft_future_get_private (self)->loop;
}

/* Until the child is reaped, no other process can have its number. */
static gboolean
is_unreaped (WeftProcess *self)
{
  return self->pid != 0 && self->step != NULL &&
         (!weft_future_is_done (self->step) || weft_future_peek_error (self->step) != NULL);
}

static void
signal_group (WeftProcess *self, int signum)
{
  kill (has_flag (self, WEFT_COMMAND_SHARE_TERMINAL) ? self->pid : -self->pid, signum);
}

static void
kill_child (gpointer data)
{
  if (is_unreaped (data))
    signal_group (data, SIGKILL);
}

static void
terminate (WeftProcess *self)
{
  if (self->recipe.grace == 0)
    {
      kill_child (self);
      return;
    }

  signal_group (self, SIGTERM);
  self->timer = weft_loop_call_later (get_loop (self), self->recipe.grace, kill_child, self, NULL);
}

/* Takes @failure. */
static void
abort_with (gpointer data, GError *failure)
{
  WeftProcess *self = data;

  if (self->failure != NULL)
    {
      g_error_free (failure);
      return;
    }

  self->failure = failure;
  weft_clear_handle (&self->timer);

  if (is_unreaped (self))
    terminate (self);
  else if (self->pid == 0 && self->step != NULL)
    weft_future_cancel (self->step);
}

/* A child that has exited has its result, even if the loop has yet to hand that over. */
static gboolean
has_exited (WeftProcess *self)
{
  return self->pid != 0 && !is_unreaped (self);
}

static void
on_timeout (gpointer data)
{
  WeftProcess *self = data;
  g_autofree char *name = g_filename_display_name (self->recipe.argv[0]);

  if (!has_exited (self))
    abort_with (
        self, g_error_new (G_IO_ERROR, G_IO_ERROR_TIMED_OUT, _ ("“%s” did not end in time"), name));
}

static void
finish (WeftProcess *self, int wait_status)
{
  g_clear_object (&self->step);
  self->output = weft_pipes_finish (&self->pipes, wait_status);

  if (self->failure == NULL && !has_flag (self, WEFT_COMMAND_ANY_STATUS))
    self->failure = weft_process_output_check (self->output, self->recipe.argv[0]);

  weft_clear_handle (&self->timer);
  weft_recipe_clear (&self->recipe);
  g_value_set_object (
      g_value_init (&weft_future_get_private (self)->value, WEFT_TYPE_PROCESS_OUTPUT),
      self->output);
  weft_future_end_work (self, g_steal_pointer (&self->failure));
}

static void
on_exited (WeftFuture *step, gpointer data)
{
  WeftProcess *self = data;
  GError *error = NULL;
  int status = weft_future_get_int (step, &error);

  if (error != NULL)
    {
      /* The loop cannot wait for the child. Killed, it is quickly waited for here. */
      if (waitpid (self->pid, &status, WNOHANG) == 0)
        {
          kill_child (self);
          while (waitpid (self->pid, &status, 0) < 0 && errno == EINTR)
            continue;
        }

      status = -1;
      g_clear_object (&self->step);
      abort_with (self, error);
    }
  else if (self->failure != NULL && self->recipe.grace > 0 &&
           !has_flag (self, WEFT_COMMAND_SHARE_TERMINAL))
    {
      /* Others of its group may have ignored the first signal. */
      signal_group (self, SIGKILL);
    }

  finish (self, status);
}

/* Takes @step. It is marked as a child so that a closing loop cancels it only through this. */
static void
set_step (WeftProcess *self, WeftFuture *step, WeftDoneFunc done)
{
  g_clear_object (&self->step);
  self->step = step;
  weft_future_get_private (step)->scoped = TRUE;
  weft_future_add_done_callback (step, done, self, NULL);
}

static void
on_spawned (WeftFuture *step, gpointer data)
{
  WeftProcess *self = data;

  if (weft_future_peek_error (step) != NULL)
    {
      abort_with (self, g_error_copy (weft_future_peek_error (step)));
      finish (self, -1);
      return;
    }

  self->pid = self->spawned;
  for (guint i = 0; i < self->early_signals->len; i++)
    kill (self->pid, g_array_index (self->early_signals, int, i));

  set_step (self, weft_wait_child_future (self->pid), on_exited);
  if (self->failure != NULL && is_unreaped (self))
    terminate (self);

  weft_pipes_start (&self->pipes, get_loop (self));
}

static gboolean
spawn (gpointer data, GError **error)
{
  WeftProcess *self = data;

  return weft_recipe_spawn (&self->recipe, self->pipes.child_fds, &self->spawned, error);
}

static void
weft_process_request_stop (WeftFuture *future)
{
  GError *error = NULL;

  if (has_exited (WEFT_PROCESS (future)))
    return;

  weft_fail_cancelled (&error);
  abort_with (WEFT_PROCESS (future), error);
}

static void
weft_process_finalize (GObject *object)
{
  WeftProcess *self = WEFT_PROCESS (object);

  g_array_unref (self->early_signals);
  g_clear_object (&self->pipes.stream);
  g_clear_object (&self->pipes.stderr_stream);
  g_clear_object (&self->output);

  G_OBJECT_CLASS (weft_process_parent_class)->finalize (object);
}

static void
weft_process_class_init (WeftProcessClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_process_finalize;
  WEFT_FUTURE_CLASS (klass)->request_stop = weft_process_request_stop;
}

static void
weft_process_init (WeftProcess *self)
{
  self->early_signals = g_array_new (FALSE, FALSE, sizeof (int));
}

WeftProcess *
weft_process_start (const WeftRecipe *recipe)
{
  WeftProcess *self = g_object_new (WEFT_TYPE_PROCESS, NULL);
  WeftFuturePrivate *priv = weft_future_get_private (self);

  priv->name = g_filename_display_name (recipe->argv[0]);
  priv->owns_name = TRUE;
  if (!weft_future_begin_work (self))
    return self;

  weft_recipe_copy (recipe, &self->recipe);
  if (!weft_pipes_open (&self->pipes, &self->recipe, abort_with, self, &self->failure))
    {
      finish (self, -1);
      return self;
    }

  if (recipe->timeout != WEFT_FOREVER)
    self->timer = weft_loop_call_later (priv->loop, recipe->timeout, on_timeout, self, NULL);

  set_step (
      self,
      weft_run_in_executor (weft_shared_pool_get (WEFT_SHARED_POOL_SLOW_FILES), spawn, self, NULL),
      on_spawned);

  return self;
}

/**
 * weft_process_get_stream:
 * @self: a process
 *
 * Gets the stream that reads the child's standard output and writes its standard
 * input, as far as the command's flags ask for those. It can be used at once.
 * [method@Weft.Stream.close_output] ends the child's input.
 *
 * Reading comes to its end when every process that has the pipe has closed it,
 * which may be long after the child has exited.
 *
 * Returns: (transfer none) (nullable): the stream, or `NULL` if neither is streamed
 */
WeftStream *
weft_process_get_stream (WeftProcess *self)
{
  g_return_val_if_fail (WEFT_IS_PROCESS (self), NULL);

  return self->pipes.stream;
}

/**
 * weft_process_get_stderr_stream:
 * @self: a process
 *
 * Gets the stream that reads the child's standard error. A child blocks when a
 * pipe that nobody reads is full, so read this in a task of its own.
 *
 * Returns: (transfer none) (nullable): the stream, or `NULL` if it is not streamed
 */
WeftStream *
weft_process_get_stderr_stream (WeftProcess *self)
{
  g_return_val_if_fail (WEFT_IS_PROCESS (self), NULL);

  return self->pipes.stderr_stream;
}

/**
 * weft_process_get_output:
 * @self: a process
 *
 * Gets what was collected, even from a process that failed or timed out.
 *
 * Returns: (transfer none) (nullable): the output, or `NULL` until it has settled
 */
WeftProcessOutput *
weft_process_get_output (WeftProcess *self)
{
  g_return_val_if_fail (WEFT_IS_PROCESS (self), NULL);

  return self->output;
}

/**
 * weft_process_get_pid:
 * @self: a process
 *
 * Gets the child's process ID. The child is started on another thread, a moment
 * after the call that made @self.
 *
 * Returns: the ID, or 0 before the child has started and after it is reaped
 */
GPid
weft_process_get_pid (WeftProcess *self)
{
  g_return_val_if_fail (WEFT_IS_PROCESS (self), 0);

  return is_unreaped (self) ? self->pid : 0;
}

/**
 * weft_process_send_signal:
 * @self: a process
 * @signum: the number of a Unix signal
 *
 * Sends the child a signal, as soon as it has started. Does nothing once the child
 * has been reaped.
 */
void
weft_process_send_signal (WeftProcess *self, int signum)
{
  g_return_if_fail (WEFT_IS_PROCESS (self));
  g_return_if_fail (signum > 0 && signum < NSIG);

  if (self->pid == 0)
    g_array_append_val (self->early_signals, signum);
  else if (is_unreaped (self))
    kill (self->pid, signum);
}
