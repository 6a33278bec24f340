/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-gjs.h"

#include "weft-interpreter-private.h"

/**
 * weft_prepare_gjs:
 *
 * Has GJS finish each garbage collection before it returns to the main loop.
 *
 * Between two slices of an incremental collection GJS refuses every callback from
 * C, so a function that awaits one would never resume. The GJS override calls this
 * when it is loaded. It does nothing unless the calling thread runs GJS.
 */
void
weft_prepare_gjs (void)
{
  weft_interpreter_look ();
  weft_interpreter_collect_at_once ();
}
