/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-gtk-action.h"
#include "weft-gtk-application.h"
#include "weft-gtk-dialog.h"
#include "weft-gtk-enums.h"
#include "weft-gtk-future-view.h"
#include "weft-gtk-inspector.h"
#include "weft-gtk-list-model.h"
#include "weft-gtk-paintable.h"
#include "weft-gtk-texture.h"
#include "weft-gtk-wait.h"
#include "weft-gtk-widget.h"
