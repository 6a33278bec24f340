/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-crew-private.h"
#include "weft-pool.h"

struct _WeftPool
{
  GObject parent_instance;

  WeftCrew *crew;
};

struct _WeftPoolClass
{
  GObjectClass parent_class;
};

typedef enum
{
  WEFT_SHARED_POOL_BLOCKING,
  WEFT_SHARED_POOL_CPU,
  WEFT_SHARED_POOL_QUICK_FILES, /* local loads and walks */
  WEFT_SHARED_POOL_SLOW_FILES,  /* saves, copies, spawns and whatever is remote */
  WEFT_N_SHARED_POOLS,
} WeftSharedPool;

WeftExecutor *weft_shared_pool_get (WeftSharedPool which);
