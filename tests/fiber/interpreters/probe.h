/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

void probe_activate (GAction *action, gsize stack_size, gboolean nested);
void probe_activate_in_thread (GAction *action);
