/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-types.h"

G_BEGIN_DECLS

#define WEFT_TYPE_BATCH (weft_batch_get_type ())

typedef struct _WeftBatch WeftBatch;

WEFT_EXPORT GType weft_batch_get_type (void);
WEFT_EXPORT WeftBatch *weft_batch_ref (WeftBatch *self);
WEFT_EXPORT void weft_batch_unref (WeftBatch *self);
WEFT_EXPORT guint weft_batch_get_length (WeftBatch *self);
WEFT_EXPORT const GValue *weft_batch_get_item (WeftBatch *self, guint position);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftBatch, weft_batch_unref)

G_END_DECLS
