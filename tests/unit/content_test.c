#include "model/content.h"
#include "unit.h"

TEST(content_is_the_same_in_any_pieces)
{
    static char whole[10000];
    struct content content = content_of_file(sizeof whole, 3, false);
    content_fill(content, 0, whole, sizeof whole);
    for (size_t offset = 0; offset < 9000; offset += 333)
        assert_int_equal(content_find_mismatch(content, (int64_t)offset, whole + offset, 1000), -1);
    whole[7777] ^= 1;
    assert_int_equal(content_find_mismatch(content, 5, whole + 5, 9000), 7777);
}

TEST(content_differs_by_size_index_and_place_even_past_16_gib)
{
    char bytes[64];
    content_fill(content_of_file(4096, 0, false), 0, bytes, sizeof bytes);
    assert_int_not_equal(content_find_mismatch(content_of_file(4096, 1, false), 0, bytes, 64), -1);
    assert_int_not_equal(content_find_mismatch(content_of_file(4097, 0, false), 0, bytes, 64), -1);
    assert_int_not_equal(
        content_find_mismatch(content_of_file(4096, 0, false), INT64_C(1) << 34, bytes, 64), -1);
}

/* Test files outlive releases, and other runtimes implement the same function. */
TEST(content_is_as_the_protocol_documents)
{
    char text[13] = {0};
    content_fill(content_of_file(12, 0, true), 0, text, 12);
    assert_string_equal(text, "2nQaQYk@8[JL");
}
