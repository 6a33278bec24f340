/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-macros.h"

G_BEGIN_DECLS

WEFT_EXPORT void weft_prepare_gjs (void);

G_END_DECLS
