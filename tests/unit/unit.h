/* TEST(a_sentence) { ... } defines a test and enlists it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <string.h>

void unit_enlist(const char *name, CMUnitTestFunction test);

#define TEST(name)                                                                                 \
    static void name(void **state);                                                                \
    __attribute__((constructor)) static void enlist_##name(void)                                   \
    {                                                                                              \
        unit_enlist(#name, name);                                                                  \
    }                                                                                              \
    static void name(__attribute__((unused)) void **state)

#define assert_near(actual, expected, tolerance)                                                   \
    do {                                                                                           \
        if (!(fabs((actual) - (expected)) <= (tolerance)))                                         \
            fail_msg("%.10g is not %.10g", (double)(actual), (double)(expected));                  \
    } while (0)

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr((text), (part)))                                                               \
            fail_msg("\"%s\" lacks \"%s\"", (text), (part));                                       \
    } while (0)
