/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-file-private.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>

#include "weft-process-private.h"

/* posix_spawn() shares the caller's memory until the exec. A fork, which is how GSubprocess gives a
 * child a session or closes its descriptors, copies the page tables and stalls every thread. */

static int
add_actions (posix_spawn_file_actions_t *actions, const WeftRecipe *recipe, const int *fds)
{
  int code = fds[0] >= 0 ? posix_spawn_file_actions_adddup2 (actions, fds[0], 0)
                         : posix_spawn_file_actions_addopen (actions, 0, "/dev/null", O_RDONLY, 0);

  for (int fd = 1; fd < WEFT_N_STANDARD_FDS && code == 0; fd++)
    code = posix_spawn_file_actions_adddup2 (actions, fds[fd] >= 0 ? fds[fd] : 1, fd);

  if (code == 0 && recipe->cwd != NULL)
    code = posix_spawn_file_actions_addchdir_np (actions, recipe->cwd);

#ifdef HAVE_SPAWN_CLOSEFROM
  if (code == 0)
    code = posix_spawn_file_actions_addclosefrom_np (actions, WEFT_N_STANDARD_FDS);
#endif

  return code;
}

static void
set_attributes (posix_spawnattr_t *attributes, const WeftRecipe *recipe)
{
  short flags = POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK;
  sigset_t signals;

  sigemptyset (&signals);
  posix_spawnattr_setsigmask (attributes, &signals);

  /* GIO ignores this one, and a child would inherit that. */
  sigaddset (&signals, SIGPIPE);
  posix_spawnattr_setsigdefault (attributes, &signals);

  /* With only a group of its own, a child that reads the terminal would be stopped for good. */
  if ((recipe->flags & WEFT_COMMAND_SHARE_TERMINAL) == 0)
    flags |= POSIX_SPAWN_SETSID;

  posix_spawnattr_setflags (attributes, flags);
}

gboolean
weft_recipe_spawn (const WeftRecipe *recipe, const int *fds, GPid *pid, GError **error)
{
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  int code;

  posix_spawn_file_actions_init (&actions);
  posix_spawnattr_init (&attributes);
  set_attributes (&attributes, recipe);

  code = add_actions (&actions, recipe, fds);
  if (code == 0)
    code = posix_spawnp (pid, recipe->argv[0], &actions, &attributes, recipe->argv, recipe->envp);

  posix_spawnattr_destroy (&attributes);
  posix_spawn_file_actions_destroy (&actions);

  if (code == 0)
    return TRUE;

  if (code == EAGAIN || code == ENOMEM)
    return weft_fail (error, WEFT_ERROR_NO_RESOURCES, _ ("No process could be started: %s"),
                      g_strerror (code));

  if (recipe->cwd != NULL && !g_file_test (recipe->cwd, G_FILE_TEST_IS_DIR))
    return weft_fail_file (error, g_io_error_from_errno (code), _ ("Cannot enter"), recipe->cwd,
                           g_strerror (code));

  return weft_fail_file (error, g_io_error_from_errno (code), _ ("Cannot run"), recipe->argv[0],
                         g_strerror (code));
}

void
weft_recipe_copy (const WeftRecipe *recipe, WeftRecipe *copy)
{
  *copy = *recipe;
  copy->argv = g_strdupv (recipe->argv);
  copy->envp = recipe->envp != NULL ? g_strdupv (recipe->envp) : g_get_environ ();
  copy->cwd = g_strdup (recipe->cwd);
  if (recipe->input != NULL)
    g_bytes_ref (recipe->input);
}

void
weft_recipe_clear (WeftRecipe *recipe)
{
  g_clear_pointer (&recipe->argv, g_strfreev);
  g_clear_pointer (&recipe->envp, g_strfreev);
  g_clear_pointer (&recipe->cwd, g_free);
  g_clear_pointer (&recipe->input, g_bytes_unref);
}
