/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

#ifndef __GI_SCANNER__
#define WEFT_EXPORT __attribute__ ((visibility ("default"))) extern
#else
#define WEFT_EXPORT extern
#endif
