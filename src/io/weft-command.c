/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-file-private.h"

#include "weft-await.h"
#include "weft-process-private.h"

#define STREAM_FLAGS                                                                               \
  (WEFT_COMMAND_STREAM_STDIN | WEFT_COMMAND_STREAM_STDOUT | WEFT_COMMAND_STREAM_STDERR)

/**
 * WeftCommand:
 *
 * A program to run, and how. No shell is involved, so arguments stay as they are.
 * A command can be run any number of times; a change affects only later runs. Use
 * it on one thread, which is that of the current loop when it is run.
 *
 * The child gets a session of its own, no descriptor but the standard three, and
 * an empty standard input unless one is set. A run fails with:
 *
 * - `G_IO_ERROR_NOT_FOUND` or the like, if the program cannot be started
 * - the exit status as a code of `G_SPAWN_EXIT_ERROR`, if that is not 0
 * - `G_SPAWN_ERROR_FAILED`, if a signal killed the child
 * - `G_IO_ERROR_TIMED_OUT` or `WEFT_ERROR_TOO_LARGE`, past a limit
 */
struct _WeftCommand
{
  GObject parent_instance;

  WeftRecipe recipe;
};

G_DEFINE_FINAL_TYPE (WeftCommand, weft_command, G_TYPE_OBJECT)

static void
weft_command_finalize (GObject *object)
{
  weft_recipe_clear (&WEFT_COMMAND (object)->recipe);

  G_OBJECT_CLASS (weft_command_parent_class)->finalize (object);
}

static void
weft_command_class_init (WeftCommandClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_command_finalize;
}

static void
weft_command_init (WeftCommand *self)
{
  self->recipe.timeout = WEFT_FOREVER;
  self->recipe.output_limit = WEFT_DEFAULT_OUTPUT_LIMIT;
}

/**
 * weft_command_new:
 * @argv: (array zero-terminated=1) (element-type filename): the program, which is
 *   looked for in the caller's `PATH` unless it has a slash, and its arguments
 * @flags: how to run it
 *
 * Makes a command, and starts nothing.
 *
 * Returns: (transfer full): the command
 */
WeftCommand *
weft_command_new (const char *const *argv, WeftCommandFlags flags)
{
  WeftCommand *self;

  g_return_val_if_fail (argv != NULL && argv[0] != NULL, NULL);

  self = g_object_new (WEFT_TYPE_COMMAND, NULL);
  self->recipe.argv = g_strdupv ((char **) argv);
  self->recipe.flags = flags;

  return self;
}

/**
 * weft_command_set_cwd:
 * @self: a command
 * @cwd: (type filename) (nullable): a folder, or `NULL` for the caller's own
 *
 * Sets the child's working directory, from which a relative program is found too.
 */
void
weft_command_set_cwd (WeftCommand *self, const char *cwd)
{
  g_return_if_fail (WEFT_IS_COMMAND (self));

  g_free (self->recipe.cwd);
  self->recipe.cwd = g_strdup (cwd);
}

/**
 * weft_command_setenv:
 * @self: a command
 * @name: (type filename): the name of a variable, without `=`
 * @value: (type filename) (nullable): its value, or `NULL` to remove it
 *
 * Changes the child's environment, which the first call copies from the caller's.
 */
void
weft_command_setenv (WeftCommand *self, const char *name, const char *value)
{
  char **envp;

  g_return_if_fail (WEFT_IS_COMMAND (self));
  g_return_if_fail (name != NULL && strchr (name, '=') == NULL);

  envp = self->recipe.envp != NULL ? self->recipe.envp : g_get_environ ();
  self->recipe.envp =
      value != NULL ? g_environ_setenv (envp, name, value, TRUE) : g_environ_unsetenv (envp, name);
}

/**
 * weft_command_set_input:
 * @self: a command without `WEFT_COMMAND_STREAM_STDIN`
 * @input: (nullable): the bytes, or `NULL` for none
 *
 * Sets what the child reads from standard input. It need not read all of it.
 */
void
weft_command_set_input (WeftCommand *self, GBytes *input)
{
  g_return_if_fail (WEFT_IS_COMMAND (self));
  g_return_if_fail ((self->recipe.flags & WEFT_COMMAND_STREAM_STDIN) == 0);

  g_clear_pointer (&self->recipe.input, g_bytes_unref);
  self->recipe.input = input != NULL ? g_bytes_ref (input) : NULL;
}

/**
 * weft_command_set_timeout:
 * @self: a command
 * @timeout: how long a run may take, or %WEFT_FOREVER, which is the default
 *
 * Has a child that runs for longer killed, and its run fail with
 * `G_IO_ERROR_TIMED_OUT`.
 */
void
weft_command_set_timeout (WeftCommand *self, GTimeSpan timeout)
{
  g_return_if_fail (WEFT_IS_COMMAND (self));

  self->recipe.timeout = timeout;
}

/**
 * weft_command_set_grace:
 * @self: a command
 * @grace: how long a child may take to clean up; the default is 0
 *
 * Has a child that is to be killed get `SIGTERM` first, and `SIGKILL` only after
 * @grace.
 */
void
weft_command_set_grace (WeftCommand *self, GTimeSpan grace)
{
  g_return_if_fail (WEFT_IS_COMMAND (self));
  g_return_if_fail (grace >= 0);

  self->recipe.grace = grace;
}

/**
 * weft_command_set_output_limit:
 * @self: a command
 * @limit: the most bytes to collect of each output
 *
 * Has a child that writes more killed, and its run fail with
 * `WEFT_ERROR_TOO_LARGE`. The default is [const@Weft.DEFAULT_OUTPUT_LIMIT]. An
 * output that is streamed has no limit.
 */
void
weft_command_set_output_limit (WeftCommand *self, gsize limit)
{
  g_return_if_fail (WEFT_IS_COMMAND (self));

  self->recipe.output_limit = limit;
}

/**
 * weft_command_start:
 * @self: a command
 * @error: return location for an error
 *
 * Starts a run, without blocking. This fails only for want of descriptors, or on a
 * closed loop. Any other failure is that of the process, whose streams then end at
 * once. [class@Weft.Process] says what cancelling does.
 *
 * Returns: (transfer full): the process, or `NULL` on failure
 */
WeftProcess *
weft_command_start (WeftCommand *self, GError **error)
{
  g_autoptr (WeftProcess) process = NULL;

  g_return_val_if_fail (WEFT_IS_COMMAND (self) && self->recipe.argv != NULL, NULL);

  process = weft_process_start (&self->recipe);
  if (!weft_future_is_done (WEFT_FUTURE (process)))
    return g_steal_pointer (&process);

  weft_fail_with_copy (error, weft_future_get_error (WEFT_FUTURE (process)));

  return NULL;
}

/**
 * weft_command_run_future:
 * @self: a command that streams nothing
 *
 * Runs the command and collects its output. Cancelling kills and reaps the child.
 *
 * Returns: (transfer full): a [class@Weft.Process], which is the future of a
 *   [class@Weft.ProcessOutput]
 */
WeftFuture *
weft_command_run_future (WeftCommand *self)
{
  g_return_val_if_fail (WEFT_IS_COMMAND (self) && self->recipe.argv != NULL, NULL);
  g_return_val_if_fail ((self->recipe.flags & STREAM_FLAGS) == 0, NULL);

  return WEFT_FUTURE (weft_process_start (&self->recipe));
}

/**
 * weft_command_run: (skip)
 * @self: a command that streams nothing
 * @error: return location for an error
 *
 * Awaits [method@Weft.Command.run_future]. Only a task may call it.
 *
 * Returns: (transfer full): the output, or `NULL` on failure
 */
WeftProcessOutput *
weft_command_run (WeftCommand *self, GError **error)
{
  GValue output = G_VALUE_INIT;

  g_return_val_if_fail (WEFT_IS_COMMAND (self), NULL);

  if (!weft_checkpoint (error) || !weft_await_take (weft_command_run_future (self), &output, error))
    return NULL;

  /* The value's reference becomes the caller's. */
  return g_value_get_object (&output);
}

static WeftCommand *
command_new_with_timeout (const char *const *argv, GTimeSpan timeout)
{
  WeftCommand *command = weft_command_new (argv, WEFT_COMMAND_NONE);

  weft_command_set_timeout (command, timeout);

  return command;
}

/**
 * weft_run_command_future:
 * @argv: (array zero-terminated=1) (element-type filename): the program and its arguments
 * @timeout: how long it may take, or %WEFT_FOREVER
 *
 * Runs a [class@Weft.Command] that has nothing set but a timeout. Call it on the
 * thread of the current loop. Cancelling kills and reaps the child.
 *
 * Returns: (transfer full): a future for a [class@Weft.ProcessOutput]
 */
WeftFuture *
weft_run_command_future (const char *const *argv, GTimeSpan timeout)
{
  g_autoptr (WeftCommand) command = command_new_with_timeout (argv, timeout);

  return weft_command_run_future (command);
}

/**
 * weft_run_command: (skip)
 * @argv: (array zero-terminated=1) (element-type filename): the program and its arguments
 * @timeout: how long it may take, or %WEFT_FOREVER
 * @error: return location for an error
 *
 * Awaits [func@Weft.run_command_future]. Only a task may call it.
 *
 * Returns: (transfer full): the output, or `NULL` on failure
 */
WeftProcessOutput *
weft_run_command (const char *const *argv, GTimeSpan timeout, GError **error)
{
  g_autoptr (WeftCommand) command = command_new_with_timeout (argv, timeout);

  return weft_command_run (command, error);
}
