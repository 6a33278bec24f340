/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-batch.h"

/* Takes @items, an allocated array of @length values. */
WeftBatch *weft_batch_new_take (GValue *items, guint length);
