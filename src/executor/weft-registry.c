/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-error-private.h"

#include "weft-job-private.h"
#include "weft-typed.h"

typedef struct
{
  GVariantType *argument_type;
  WeftJobFunc func;
  gpointer data;
} Registration;

/* Nothing is ever removed, so a registration can be used outside the lock. */
static GMutex registry_lock;
static GHashTable *registry;

static const Registration *
look_up (const char *name)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&registry_lock);

  return registry != NULL ? g_hash_table_lookup (registry, name) : NULL;
}

static gboolean
insert (const char *name, const char *argument_type, WeftJobFunc func, gpointer data)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&registry_lock);
  Registration *registration;

  if (registry == NULL)
    registry = g_hash_table_new (g_str_hash, g_str_equal);

  if (g_hash_table_contains (registry, name))
    return FALSE;

  registration = g_new (Registration, 1);
  registration->argument_type = g_variant_type_new (argument_type != NULL ? argument_type : "*");
  registration->func = func;
  registration->data = data;

  return g_hash_table_insert (registry, g_strdup (name), registration);
}

gboolean
weft_registry_run (const char *name, GVariant *argument, GError **error)
{
  const Registration *job = look_up (name);
  g_autoptr (GVariant) result = NULL;

  if (job == NULL)
    return weft_fail (error, WEFT_ERROR_UNKNOWN_JOB, _ ("No job is registered as “%s”"), name);

  if (!g_variant_is_of_type (argument, job->argument_type))
    {
      g_autofree char *expected = g_variant_type_dup_string (job->argument_type);

      return weft_fail (error, WEFT_ERROR_TYPE_MISMATCH,
                        _ ("The job “%s” takes an argument of type “%s”, not “%s”"), name, expected,
                        g_variant_get_type_string (argument));
    }

  result = job->func (argument, job->data, error);

  return result != NULL && weft_return_variant (g_variant_take_ref (result));
}

/**
 * weft_register_job:
 * @name: a name that is not registered yet
 * @argument_type: (nullable): the `GVariant` type string that arguments must
 *   match, or `NULL` for any
 * @func: (scope notified) (closure data) (destroy notify): the job's body
 * @data: data for @func
 * @notify: releases @data if @name is taken
 *
 * Registers a job for [method@Weft.Executor.call], for the life of the process.
 * Any thread may call it.
 *
 * A thread pool looks the name up in the caller's process. A process pool looks
 * it up in the worker, which registers its jobs before [func@Weft.run_worker].
 */
void
weft_register_job (const char *name,
                   const char *argument_type,
                   WeftJobFunc func,
                   gpointer data,
                   GDestroyNotify notify)
{
  g_return_if_fail (name != NULL && g_utf8_validate (name, -1, NULL));
  g_return_if_fail (argument_type == NULL || g_variant_type_string_is_valid (argument_type));
  g_return_if_fail (func != NULL);

  if (insert (name, argument_type, func, data))
    return;

  g_critical ("A job is already registered as “%s”", name);
  if (notify != NULL)
    notify (data);
}
