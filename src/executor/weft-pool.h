/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-executor.h"

G_BEGIN_DECLS

#define WEFT_TYPE_POOL (weft_pool_get_type ())

typedef struct _WeftPool WeftPool;
typedef struct _WeftPoolClass WeftPoolClass;

#define WEFT_POOL(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), WEFT_TYPE_POOL, WeftPool))
#define WEFT_IS_POOL(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), WEFT_TYPE_POOL))

WEFT_EXPORT GType weft_pool_get_type (void);
WEFT_EXPORT guint weft_pool_get_max_workers (WeftPool *self);
WEFT_EXPORT void weft_pool_set_max_workers (WeftPool *self, guint max_workers);
WEFT_EXPORT GTimeSpan weft_pool_get_idle_timeout (WeftPool *self);
WEFT_EXPORT void weft_pool_set_idle_timeout (WeftPool *self, GTimeSpan timeout);
WEFT_EXPORT guint weft_pool_get_n_workers (WeftPool *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftPool, g_object_unref)

G_END_DECLS
