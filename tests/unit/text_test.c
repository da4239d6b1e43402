#include "base/error.h"
#include "store/search.h"
#include "unit.h"

TEST(a_search_ignores_case_in_any_script)
{
    assert_true(search_finds("an Ünï name", "ünÏ NAME"));
    assert_true(search_finds("ЗАПИСЬ", "запись"));
    assert_true(search_finds("δίσκος", "ΔΊΣΚΟΣ"));
    assert_true(search_finds("試験 Read", "験 rEAD"));
    assert_true(search_finds("anything", ""));
    assert_false(search_finds("Uni", "ünï"));
    assert_false(search_finds("Ünï", "uni"));
    assert_false(search_finds("a\xFF", "ü"));
}

TEST(a_long_list_in_a_message_is_a_few_names_and_a_count)
{
    LOCAL_ARENA(arena);
    struct strings few = strings_from_words(&arena, "one two three four");
    assert_string_equal(strings_join_some(&arena, few, ", ", 100), "one, two, three, four");
    assert_string_equal(strings_join_some(&arena, few, ", ", 17), "one, two, three, four");
    assert_string_equal(strings_join_some(&arena, few, ", ", 10),
                        "one, two, and 2 more (4 in all)");
    assert_string_equal(strings_join_some(&arena, few, "; ", 1), "one; and 3 more (4 in all)");
    assert_string_equal(strings_join_some(&arena, (struct strings){0}, ", ", 1), "");

    struct strings many = {0};
    for (int i = 0; i < 1000; i++)
        LIST_ADD(&arena, &many, arena_printf(&arena, "node%d", i));
    struct error error;
    suggest_error(&error, ERROR_INVALID, "machines", "elsewhere", "a machine", many);
    assert_true(string_ends_with(error.detail, " more (1000 in all)."));
}
