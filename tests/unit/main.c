#include "unit.h"

#include <stdlib.h>

enum { MAX_TESTS = 512 };

static struct CMUnitTest tests[MAX_TESTS];
static size_t count;

void unit_enlist(const char *name, CMUnitTestFunction test)
{
    if (count == MAX_TESTS)
        abort();
    tests[count++] = (struct CMUnitTest){.name = name, .test_func = test};
}

int main(void)
{
    return _cmocka_run_group_tests("unit", tests, count, NULL, NULL) ? EXIT_FAILURE : EXIT_SUCCESS;
}
