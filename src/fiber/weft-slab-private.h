/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-stack-private.h"

#define WEFT_SLAB_MAX_STACKS 64

/* One mapping that holds a row of equal stacks. The pool's lock covers all of this. */
struct _WeftSlab
{
  char *base;
  gsize length;
  gsize stack_size;
  guint n_taken;
  guint n_protected; /* guards made by mprotect(), each of which costs two mappings */
  guint n_stacks;
  WeftStack stacks[];
};

/* Maps and guards @n_stacks stacks, or fewer where address space or mappings are short. */
WeftSlab *weft_slab_new (gsize stack_size, guint n_stacks, GError **error);
void weft_slab_free (WeftSlab *self);

/* Gives the system the memory of @stack, except for about @keep bytes at its top. */
void weft_slab_discard_stack (WeftStack *stack, gsize keep);
