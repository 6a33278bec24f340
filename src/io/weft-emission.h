/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-types.h"

G_BEGIN_DECLS

#define WEFT_TYPE_EMISSION (weft_emission_get_type ())

typedef struct _WeftEmission WeftEmission;

WEFT_EXPORT GType weft_emission_get_type (void);
WEFT_EXPORT WeftEmission *weft_emission_ref (WeftEmission *self);
WEFT_EXPORT void weft_emission_unref (WeftEmission *self);
WEFT_EXPORT const char *weft_emission_get_detail (WeftEmission *self);
WEFT_EXPORT guint weft_emission_get_n_arguments (WeftEmission *self);
WEFT_EXPORT const GValue *weft_emission_get_argument (WeftEmission *self, guint index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftEmission, weft_emission_unref)

G_END_DECLS
