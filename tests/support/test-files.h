/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "test-jobs.h"

/* Both run @func as a task, in an empty working directory. The first does so twice: with
 * test_file() giving local files, and with it giving files that only GIO's methods can reach.
 * Permissions apply even to root. */
void add_for_both (const char *name, GTestFunc func);
void add_for_local (const char *name, GTestFunc func);

/* The file at @path in that directory. It lives until the test ends. If it is not local, nothing
 * can be moved to a name that ends in "immovable". */
GFile *test_file (const char *path);

/* Makes the folders on the way too. */
void test_write_file (const char *path, const char *contents);

/* Compares the contents of a file, and the sorted names in a folder with a space between them. */
void test_assert_contents (const char *path, const char *expected);
void test_assert_listing (const char *path, const char *expected);
