/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-emission.h"

WeftEmission *weft_emission_new (GQuark detail, const GValue *arguments, guint n_arguments);
