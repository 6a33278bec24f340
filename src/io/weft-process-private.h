/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-command.h"

#define WEFT_N_STANDARD_FDS 3

typedef struct
{
  char **argv;
  char **envp; /* NULL for the caller's own */
  char *cwd;
  GBytes *input;
  WeftCommandFlags flags;
  GTimeSpan timeout;
  GTimeSpan grace;
  gsize output_limit;
} WeftRecipe;

struct _WeftProcessOutput
{
  GObject parent_instance;

  GBytes *out;
  GBytes *err;
  int wait_status; /* -1 if the child never ran, or its status is lost */
};

/* @copy gets the caller's environment, if @recipe has none. */
void weft_recipe_copy (const WeftRecipe *recipe, WeftRecipe *copy);
void weft_recipe_clear (WeftRecipe *recipe);

/* Blocks until the program is running. Of @fds, which are past 2, -1 stands for /dev/null as the
 * input and for a copy of the output as the error output. */
gboolean weft_recipe_spawn (const WeftRecipe *recipe, const int *fds, GPid *pid, GError **error);

/* Has failed already if there are no pipes to be had. */
WeftProcess *weft_process_start (const WeftRecipe *recipe);

/* Takes @out and @err. */
WeftProcessOutput *weft_process_output_new (GBytes *out, GBytes *err, int wait_status);

/* Why the child counts as having failed, or NULL. */
GError *weft_process_output_check (WeftProcessOutput *self, const char *program);
