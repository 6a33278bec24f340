/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-pool.h"

G_BEGIN_DECLS

#define WEFT_TYPE_PROCESS_POOL (weft_process_pool_get_type ())

typedef struct _WeftProcessPool WeftProcessPool;
typedef struct _WeftProcessPoolClass WeftProcessPoolClass;

#define WEFT_PROCESS_POOL(object)                                                                  \
  (G_TYPE_CHECK_INSTANCE_CAST ((object), WEFT_TYPE_PROCESS_POOL, WeftProcessPool))
#define WEFT_IS_PROCESS_POOL(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), WEFT_TYPE_PROCESS_POOL))

/**
 * WEFT_MAX_MESSAGE_SIZE:
 *
 * The largest argument or result of a job in a [class@Weft.ProcessPool], as
 * `g_variant_get_size()` gives it: 512 MiB.
 */
#define WEFT_MAX_MESSAGE_SIZE 536870912

WEFT_EXPORT GType weft_process_pool_get_type (void);
WEFT_EXPORT WeftExecutor *weft_process_pool_new (const char *const *argv, guint max_workers);

WEFT_EXPORT gboolean weft_is_worker (void);
WEFT_EXPORT int weft_run_worker (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftProcessPool, g_object_unref)

G_END_DECLS
