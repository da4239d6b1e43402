#include "base/clock.h"
#include "base/numbers.h"
#include "base/random.h"
#include "base/text.h"
#include "base/units.h"
#include "unit.h"

static int64_t size_of(const char *text)
{
    int64_t bytes = -1;
    assert_null(units_parse_size(text, &bytes));
    return bytes;
}

static int64_t duration_of(const char *text)
{
    int64_t nanoseconds = -1;
    assert_null(units_parse_duration(text, &nanoseconds));
    return nanoseconds;
}

TEST(decimal_and_binary_sizes_are_kept_apart)
{
    assert_int_equal(size_of("1MB"), 1000000);
    assert_int_equal(size_of("1MiB"), 1048576);
    assert_int_equal(size_of("512m"), 512 * MIB);
    assert_int_equal(size_of(" 1.5 gb "), 1500000000);
    assert_int_equal(size_of("1.1GB"), 1100000000);
    assert_int_equal(size_of("0"), 0);
    assert_int_equal(size_of("4096.000"), 4096);
}

TEST(doubtful_sizes_are_refused)
{
    static const char *const inputs[] = {"",
                                         "MiB",
                                         "-1",
                                         "1,5GB",
                                         "1.5",
                                         "1 2",
                                         "4KiBs",
                                         "1e3",
                                         "64.000",
                                         "0.0001KB",
                                         "0x10",
                                         "1..2k",
                                         "99999999999999999999",
                                         "9999999999TB"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        int64_t bytes;
        if (!units_parse_size(inputs[i], &bytes))
            fail_msg("\"%s\" was accepted", inputs[i]);
    }
}

TEST(durations_take_units_and_default_to_seconds)
{
    int64_t ignored;
    assert_int_equal(duration_of("90"), 90 * SECOND);
    assert_int_equal(duration_of("0.25"), 250 * MILLISECOND);
    assert_int_equal(duration_of("1h 30m"), 90 * MINUTE);
    assert_non_null(units_parse_duration("1h30", &ignored));
}

TEST(exact_forms_parse_back_to_the_same_value)
{
    uint64_t random = 1;
    for (int i = 0; i < 2000; i++) {
        int64_t value = (int64_t)(random_next(&random) % 5000) << random_next(&random) % 36;
        assert_int_equal(size_of(units_size_exact(value).text), value);
        assert_int_equal(duration_of(units_duration_exact(value).text), value);
    }
}

TEST(rounded_forms_name_their_unit)
{
    assert_string_equal(units_rate(104857600).text, "100 MiB/s");
    assert_string_equal(units_duration(1234567).text, "1.23 ms");
    assert_string_equal(units_time(1772319600123).text, "2026-02-28T23:00:00.123Z");
}

TEST(utf8_excludes_overlong_forms_surrogates_and_cut_characters)
{
    assert_true(utf8_is_valid("a\xC3\xA9\xE2\x82\xAC\xF0\x9F\x98\x80", 10));
    assert_false(utf8_is_valid("\xC0\x80", 2));
    assert_false(utf8_is_valid("\xED\xA0\x80", 3));
    assert_false(utf8_is_valid("0123456789012345678901234567890123456789\xE2\x82", 42));
}

TEST(printable_text_cannot_steer_a_terminal)
{
    struct text text = {0};
    text_add_printable(&text, "a\x1B[2J\n\xFF");
    assert_string_equal(text_get(&text), "a [2J \xEF\xBF\xBD");
    text_fini(&text);
}
