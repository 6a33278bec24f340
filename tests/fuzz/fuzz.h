/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* What each target defines. It aborts if the code under test misbehaves, and returns 0. */
int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);
