/* cmocka, with the headers that it needs before it, and an assertion on slices. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The product has a fail() of its own. */
#undef fail

#include "base/str.h"

#define assert_str(actual, expected)                                                                         \
    do {                                                                                                     \
        Str slice = (actual);                                                                                \
        g_autofree char *text = g_strdup_printf("%.*s", STR_ARG(slice));                                     \
        assert_string_equal(text, expected);                                                                 \
    } while (0)
