/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-stack-private.h"

/* Whether an interpreter that checks the stack pointer has been found. */
G_GNUC_INTERNAL extern int weft_interpreter_found; /* (atomic) */

/* Looks for interpreters, if a library has been loaded since the last time. */
void weft_interpreter_look (void);

/* Tells the calling thread's interpreters that it runs on @stack, or on its own for NULL. */
void weft_interpreter_set_stack (const WeftStack *stack);

/* Turns off incremental garbage collection in GJS, if the calling thread runs it. */
void weft_interpreter_collect_at_once (void);
