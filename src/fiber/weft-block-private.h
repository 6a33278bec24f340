/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-block.h"
#include "weft-task-private.h"

/* Ends the scopes inside @keep (NULL for all) that the running task forgot to leave. */
void weft_block_unwind (WeftTask *task, WeftScopeState *keep);
