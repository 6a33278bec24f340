/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-pool.h"

G_BEGIN_DECLS

#define WEFT_TYPE_THREAD_POOL (weft_thread_pool_get_type ())

typedef struct _WeftThreadPool WeftThreadPool;
typedef struct _WeftThreadPoolClass WeftThreadPoolClass;

#define WEFT_THREAD_POOL(object)                                                                   \
  (G_TYPE_CHECK_INSTANCE_CAST ((object), WEFT_TYPE_THREAD_POOL, WeftThreadPool))
#define WEFT_IS_THREAD_POOL(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), WEFT_TYPE_THREAD_POOL))

WEFT_EXPORT GType weft_thread_pool_get_type (void);
WEFT_EXPORT WeftExecutor *weft_thread_pool_new (guint max_workers);
WEFT_EXPORT WeftExecutor *weft_thread_pool_get_blocking (void);
WEFT_EXPORT WeftExecutor *weft_thread_pool_get_cpu (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftThreadPool, g_object_unref)

G_END_DECLS
