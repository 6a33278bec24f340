/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Prints the SHA-256 of every file under a folder, as sha256sum does, working on all processors.
 * The same named job runs on threads or, with --processes, in copies of this program. */

#include <locale.h>
#include <stdio.h>
#include <weft.h>

static gboolean use_processes;
static int n_jobs;

static GVariant *
checksum_file (GVariant *path, gpointer data, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (g_variant_get_bytestring (path));
  g_autoptr (GFileInputStream) stream = g_file_read (file, weft_get_cancellable (), error);
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  guint8 buffer[65536];
  gssize count = -1;

  while (stream != NULL &&
         (count = g_input_stream_read (G_INPUT_STREAM (stream), buffer, sizeof buffer,
                                       weft_get_cancellable (), error)) > 0)
    g_checksum_update (checksum, buffer, count);

  return count == 0 ? g_variant_new_string (g_checksum_get_string (checksum)) : NULL;
}

/* A leading backslash tells `sha256sum --check` that the name is escaped. */
static char *
format_line (const char *digest, const char *path)
{
  g_autoptr (GString) name = g_string_new (path);
  guint escapes = g_string_replace (name, "\\", "\\\\", 0);

  escapes += g_string_replace (name, "\n", "\\n", 0);
  escapes += g_string_replace (name, "\r", "\\r", 0);

  return g_strdup_printf ("%s%s  %s\n", escapes > 0 ? "\\" : "", digest, name->str);
}

static gboolean
describe_entry (const GValue *item, guint index, gpointer pool, GError **error)
{
  WeftFileEntry *entry = g_value_get_object (item);
  g_autoptr (WeftFuture) job = NULL;
  g_autofree char *line = NULL;

  if (weft_file_entry_get_error (entry) != NULL)
    {
      *error = g_error_copy (weft_file_entry_get_error (entry));
      return FALSE;
    }

  if (weft_file_entry_get_file_type (entry) != G_FILE_TYPE_REGULAR)
    return weft_return_string ("");

  job = weft_executor_call (
      pool, "checksum",
      g_variant_new_bytestring (g_file_peek_path (weft_file_entry_get_file (entry))));
  if (!weft_await (job, error))
    return FALSE;

  line = format_line (g_variant_get_string (weft_future_get_variant (job, NULL), NULL),
                      weft_file_entry_get_relative_path (entry));

  return weft_return_string (line);
}

static gboolean
checksum_folder (gpointer folder, GError **error)
{
  g_autoptr (WeftExecutor) pool =
      use_processes ? weft_process_pool_new (NULL, n_jobs) : weft_thread_pool_new (n_jobs);
  g_autoptr (WeftGenerator) entries =
      weft_generator_new_for_source ((WeftPullFunc) weft_walk_next_future,
                                     weft_walk_new (folder, WEFT_WALK_SORTED), g_object_unref);
  guint window = 16 * weft_pool_get_max_workers (WEFT_POOL (pool));
  g_autoptr (WeftMap) lines =
      weft_map_new_with_body (window, WEFT_MAP_KEEP_GOING, describe_entry, pool, NULL);
  gboolean complete = TRUE;
  WeftFuture *line;

  weft_map_set_generator (lines, entries);
  while ((line = weft_map_next (lines, NULL, error)) != NULL)
    {
      const GError *failure = weft_future_get_error (line);

      if (failure != NULL)
        g_printerr ("%s\n", failure->message);
      else
        fputs (weft_future_get_string (line, NULL), stdout);

      complete &= failure == NULL;
      g_object_unref (line);
    }

  return weft_clear_closed_error (error) &&
         weft_executor_shutdown (pool, WEFT_SHUTDOWN_DRAIN, WEFT_FOREVER, error) &&
         weft_return_boolean (complete);
}

int
main (int argc, char **argv)
{
  const GOptionEntry options[] = {
    { "processes", 'p', 0, G_OPTION_ARG_NONE, &use_processes, "Use processes, not threads" },
    { "jobs", 'j', 0, G_OPTION_ARG_INT, &n_jobs, "Read this many files at once", "N" },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("[FOLDER]");
  g_autoptr (WeftFuture) task = NULL;
  g_autoptr (GError) error = NULL;

  setlocale (LC_ALL, "");
  weft_register_job ("checksum", "ay", checksum_file, NULL, NULL);
  if (weft_is_worker ())
    return weft_run_worker ();

  g_option_context_add_main_entries (context, options, NULL);
  if (!g_option_context_parse (context, &argc, &argv, &error) || argc > 2 || n_jobs < 0 ||
      n_jobs > 1024)
    {
      g_printerr ("%s\n", error != NULL ? error->message : "Give one folder, and 0 to 1024 jobs");
      return 2;
    }

  task = WEFT_FUTURE (
      weft_spawn (checksum_folder, g_file_new_for_path (argc > 1 ? argv[1] : "."), g_object_unref));
  if (!weft_loop_run_until_complete (weft_loop_get_current (), task, &error))
    g_printerr ("%s\n", error->message);

  return error == NULL && weft_future_get_boolean (task, NULL) && fflush (stdout) == 0 ? 0 : 1;
}
