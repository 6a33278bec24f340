/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-error-private.h"

#include "weft-pool-private.h"
#include "weft-process-pool.h"
#include "weft-typed.h"
#include "weft-worker-private.h"

#define OWN_PROGRAM "/proc/self/exe"

/**
 * WeftProcessPool:
 *
 * An executor whose workers are processes, for work that may crash, that cannot
 * be interrupted, or whose language has no threads. It runs named jobs, through
 * [method@Weft.Executor.call]; a function fails with `G_IO_ERROR_NOT_SUPPORTED`.
 *
 * A worker is a program that registers its jobs and calls [func@Weft.run_worker].
 * It gets the environment, the working directory, standard output and standard
 * error, and does not outlive the process that started it.
 *
 * Cancelling a running job kills its worker, with that worker's process group.
 * A worker that dies fails its job alone, with `WEFT_ERROR_WORKER_DIED` and the
 * exit status; a malformed reply does so with `WEFT_ERROR_PROTOCOL`. In each case
 * the next job gets a new worker. An argument or a result that is larger than
 * [const@Weft.MAX_MESSAGE_SIZE] fails its job with `WEFT_ERROR_TOO_LARGE`.
 */
struct _WeftProcessPool
{
  WeftPool parent_instance;
};

struct _WeftProcessPoolClass
{
  WeftPoolClass parent_class;
};

enum
{
  PROP_ARGV = 1,
};

G_DEFINE_FINAL_TYPE (WeftProcessPool, weft_process_pool, WEFT_TYPE_POOL)

/* Each worker has a thread of the crew to itself. Starting a process, and sending, receiving and
 * checking a large message, then take nothing from the loop. */
typedef struct
{
  WeftJob *job;
  WeftWorker **worker;
  const char *const *argv;
} Errand;

static WeftWorker *
start_worker (const char *const *argv, GError **error)
{
  g_autofree char *program = NULL;

  if (argv != NULL && argv[0] != NULL)
    return weft_worker_start (argv, error);

  /* Each copy of such a program would start more copies. */
  if (weft_worker_is_awaited ())
    {
      weft_fail (error, WEFT_ERROR_INVALID_STATE,
                 _ ("This process was started as a worker, and must call weft_run_worker()"));
      return NULL;
    }

  /* The real name reads better in a list of processes, but an upgrade may have removed it. */
  program = g_file_read_link (OWN_PROGRAM, NULL);
  if (program != NULL && !g_file_test (program, G_FILE_TEST_IS_EXECUTABLE))
    g_clear_pointer (&program, g_free);

  return weft_worker_start ((const char *[]){ program != NULL ? program : OWN_PROGRAM, NULL },
                            error);
}

static gboolean
run_errand (gpointer data, GError **error)
{
  Errand *errand = data;
  const char *name = weft_job_get_name (errand->job);
  g_autoptr (GVariant) result = NULL;
  gboolean again;

  if (!weft_message_check (name, errand->job->argument, error))
    return FALSE;

  do
    {
      g_clear_error (error);
      if (*errand->worker == NULL && (*errand->worker = start_worker (errand->argv, error)) == NULL)
        return FALSE;

      result = weft_worker_call (*errand->worker, name, errand->job->argument, error);
      again = weft_worker_died_idle (*errand->worker);
      if (!weft_worker_is_usable (*errand->worker))
        g_clear_pointer (errand->worker, weft_worker_free);
    }
  while (again);

  return result != NULL && weft_return_variant (result);
}

static gboolean
refuse_function (gpointer data, GError **error)
{
  g_set_error_literal (
      error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
      _ ("A function cannot be sent to another process; register it as a named job"));

  return FALSE;
}

static void
execute (WeftJob *job, gpointer *slot, gpointer argv)
{
  Errand errand = { job, (WeftWorker **) slot, argv };

  weft_job_execute (job, job->argument != NULL ? run_errand : refuse_function, &errand);
}

static const WeftCrewFuncs crew_funcs = { execute, (GDestroyNotify) weft_worker_free,
                                          (GDestroyNotify) g_strfreev };

static void
weft_process_pool_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boxed (value, WEFT_POOL (object)->crew->data);
}

static void
weft_process_pool_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  WEFT_POOL (object)->crew->data = g_value_dup_boxed (value);
}

static void
weft_process_pool_class_init (WeftProcessPoolClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = weft_process_pool_get_property;
  object_class->set_property = weft_process_pool_set_property;

  /**
   * WeftProcessPool:argv:
   *
   * The command line of a worker, or `NULL` for this program with no arguments.
   */
  g_object_class_install_property (
      object_class, PROP_ARGV,
      g_param_spec_boxed ("argv", NULL, NULL, G_TYPE_STRV,
                          G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS));
}

static void
weft_process_pool_init (WeftProcessPool *self)
{
  WEFT_POOL (self)->crew->funcs = &crew_funcs;
}

/**
 * weft_process_pool_new: (constructor)
 * @argv: (array zero-terminated=1) (element-type filename) (nullable): the command
 *   line of a worker, or `NULL` for this program with no arguments. A script
 *   gives its interpreter and its own path.
 * @max_workers: how many jobs run at once, or 0 for the number of processors
 *
 * Makes a pool, which starts no process before its first job. Any thread may call
 * it. A job whose worker cannot be started fails with the `G_SPAWN_ERROR`, or with
 * `WEFT_ERROR_NO_RESOURCES`.
 *
 * Returns: (transfer full) (type WeftProcessPool): the pool
 */
WeftExecutor *
weft_process_pool_new (const char *const *argv, guint max_workers)
{
  g_return_val_if_fail (argv == NULL || argv[0] == NULL || argv[0][0] != '\0', NULL);

  return g_object_new (WEFT_TYPE_PROCESS_POOL, "argv", argv, "max-workers", max_workers, NULL);
}
