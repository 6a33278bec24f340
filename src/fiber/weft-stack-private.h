/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-list-private.h"

#define WEFT_STACK_DEFAULT_SIZE ((gsize) 8 << 20)

typedef struct _WeftSlab WeftSlab;

/* Memory that grows down from @top to @bottom, below which lies the guard. */
typedef struct
{
  char *bottom;
  char *top;

  /* The pool's own. */
  WeftSlab *slab;
  WeftLink link;
  WeftList *list;
} WeftStack;

/* Any thread may call these. A @size of 0 is the default. */
WeftStack *weft_stack_take (gsize size, GError **error);
void weft_stack_return (WeftStack *stack);
gboolean weft_stack_trim (GTimeSpan duration);
