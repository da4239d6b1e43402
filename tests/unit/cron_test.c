#include "base/units.h"
#include "hub/scheduler.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static void assert_next(const char *expression, const char *after, bool local, const char *expected)
{
    struct cron cron;
    struct error error;
    struct tm time = {0};
    assert_non_null(strptime(after, "%Y-%m-%dT%H:%M", &time));
    assert_int_equal(cron_parse(expression, &cron, &error), 0);
    struct short_text next = units_time(cron_next(&cron, (int64_t)timegm(&time) * 1000, local));
    next.text[strlen(expected)] = '\0';
    assert_string_equal(next.text, expected);
}

TEST(cron_finds_the_next_time_as_crontab_defines_it)
{
    /* 1 March 2027 is a Monday. */
    const char *const monday = "2027-03-01T10:00";
    assert_next("* * * * *", monday, false, "2027-03-01T10:01");
    assert_next("0 10 * * *", monday, false, "2027-03-02T10:00");
    assert_next(" 5-20/10,58  9-17 * * MON-fri ", "2027-03-05T17:58", false, "2027-03-08T09:05");
    assert_next("0 0 * * 7", monday, false, "2027-03-07T00:00");
    assert_next("0 0 * * sat-sun", "2027-03-06T00:00", false, "2027-03-07T00:00");
    assert_next("0 0 13 * fri", monday, false, "2027-03-05T00:00");
    assert_next("0 0 */2 * tue", monday, false, "2027-03-09T00:00");
    assert_next("0 0 29 feb *", monday, false, "2028-02-29T00:00");
    assert_next("@Monthly", "2027-12-31T23:59", false, "2028-01-01T00:00");
}

TEST(a_cron_step_may_be_as_long_as_its_field_and_no_longer)
{
    const char *const monday = "2027-03-01T10:00";
    assert_next("*/60 * * * *", monday, false, "2027-03-01T11:00");
    assert_next("0 */24 * * *", monday, false, "2027-03-02T00:00");
    assert_next("0 0 */31 * *", monday, false, "2027-04-01T00:00");
    assert_next("0 0 1 */12 *", monday, false, "2028-01-01T00:00");
    assert_next("0 0 * * */7", monday, false, "2027-03-07T00:00");
    static const char *const too_long[] = {"*/61 * * * *", "*/1440 * * * *", "0 */48 * * *",
                                           "0 0 1-9/45 * *", "0 0 * * */14"};
    for (size_t i = 0; i < COUNT_OF(too_long); i++) {
        struct error error;
        assert_int_equal(cron_parse(too_long[i], &(struct cron){0}, &error), -1);
        assert_contains(error.detail, "give interval");
    }
}

TEST(a_local_cron_time_comes_once_a_day_across_daylight_saving)
{
    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    tzset();
    assert_next("30 2 * * *", "2027-03-26T12:00", true, "2027-03-27T01:30");
    assert_next("30 2 * * *", "2027-03-27T12:00", true, "2027-03-28T");
    assert_next("30 2 * * *", "2027-03-28T01:30", true, "2027-03-29T00:30");
    assert_next("30 2 * * *", "2027-10-30T12:00", true, "2027-10-31T");
    assert_next("30 2 * * *", "2027-10-31T00:30", true, "2027-11-01T01:30");
    assert_next("30 2 * * *", "2027-10-31T01:30", true, "2027-11-01T01:30");
    assert_next("30 2 * * *", "2027-03-26T12:00", false, "2027-03-27T02:30");
    unsetenv("TZ");
    tzset();
}

TEST(a_wrong_cron_expression_is_refused)
{
    static const char *const wrong[] = {"",
                                        "* * * *",
                                        "* * * * * *",
                                        "60 * * * *",
                                        "5-1 * * * *",
                                        "*/0 * * * *",
                                        "* * 0 * *",
                                        "1,,2 * * * *",
                                        "* * * * monday",
                                        "0 0 30 2 *",
                                        "@reboot",
                                        "1-2-3 * * * *",
                                        "*/90 * * * *",
                                        "-1 * * * *"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        struct cron cron;
        struct error error;
        assert_int_equal(cron_parse(wrong[i], &cron, &error), -1);
        assert_string_equal(error.field, "cron");
    }
}
