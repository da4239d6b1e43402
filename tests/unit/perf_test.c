#include "unit.h"

#include "projects/perf.h"

TEST(perf_stacks_are_counted_under_names_that_last_between_builds)
{
    LOCAL_ARENA(arena);
    char printed[] = "\n\t 1140 hash.constprop.0 (/checkout/app)\n\t 1200 main (/checkout/app)\n\n"
                     "\t 1150 hash.isra.1 (/checkout/app)\n\t 1200 main (/checkout/app)\n\n"
                     "\t 7f00 JS:*walk /checkout/a.js:3:14 (/tmp/perf-7.map)\n\n"
                     "\t 7f10 JS:~walk /checkout/a.js:9:14 (/tmp/perf-7.map)\n\n"
                     "\t 7f20 JS:^walk /checkout/a.js:9:14 (/tmp/perf-7.map)\n\n"
                     "\t 9000 [unknown] (/usr/lib/libz.so.1)\n\n";
    struct stack_counter counter = {.arena = &arena};
    perf_count_stacks(&counter, printed);
    struct function_shares functions =
        profile_functions(&arena, perf_profile(&arena, &counter, true, false));
    assert_int_equal(functions.count, 4);
    const char *names[] = {"walk", "hash", "[libz.so.1]", "main"};
    for (size_t i = 0; i < functions.count; i++) {
        assert_string_equal(functions.items[i].name, names[i]);
        assert_near(functions.items[i].share, (3.0 - (double)i) / 6, 1e-9);
    }
    assert_near(functions.items[3].total_share, 2.0 / 6, 1e-9);
}
