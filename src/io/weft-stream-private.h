/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-port-private.h"
#include "weft-stream.h"

struct _WeftStream
{
  GObject parent_instance;

  GIOStream *connection;
  WeftPort input;
  WeftPort output;
  guint line_limit;
  gboolean replace_invalid;
  gboolean closing;
};
