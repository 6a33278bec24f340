# SPDX-License-Identifier: LGPL-2.1-or-later
"""Weft's overrides for PyGObject."""
