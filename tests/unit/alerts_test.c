#include "hub/alerts.h"

#include "base/clock.h"
#include "base/json.h"
#include "formats/formats.h"
#include "hub/export.h"
#include "store/db.h"
#include "store/tables.h"
#include "test_store.h"
#include "unit.h"

#include <string.h>

#define DAY_MS (DAY / MILLISECOND)

static struct id import_go(struct db *db, const char *text, int64_t time_ms)
{
    struct arena *arena = store_arena(db);
    struct import import;
    struct error error;
    struct import_options options = {"lab", &(struct timestamp){time_ms, true},
                                     .own_machine = "hub"};
    assert_int_equal(import_read(arena, text, options, &import, &error), 0);
    bool added;
    return imports_store(db, &import, record_create(arena, &job_settings_type), &added);
}

/* Twenty results a minute apart, of which the later ten take twice as long. */
static void import_a_step(struct db *db, int64_t first_ms)
{
    for (int i = 0; i < 20; i++) {
        int time = (i < 10 ? 1000 : 2000) + i % 3;
        import_go(db, arena_printf(store_arena(db), "BenchmarkA 1 %d ns/op\n", time),
                  first_ms + i * INT64_C(60000));
    }
}

static struct alerts read_alerts(struct db *db)
{
    return LIST_AS(alerts, page_select(db, &alerts_source, "1 ORDER BY seq", NULL));
}

static void lose(struct db *db, const char *machine)
{
    alerts_raise(db, (struct alert){.kind = ALERT_MACHINE_LOST, .machine = machine});
}

TEST(a_step_in_recent_results_raises_one_alert)
{
    struct test_store *test = test_store_create();
    struct db *db = test_store_write(test);
    import_a_step(db, clock_unix_ms() - DAY_MS);
    struct alerts alerts = read_alerts(db);
    test_store_commit(db);
    assert_int_equal(alerts.count, 1);
    assert_int_equal(alerts.items->kind, ALERT_CHANGE_POINTS);
    struct text text = {0};
    alert_text(&text, alerts.items);
    assert_non_null(strstr(text_get(&text), "\n- BenchmarkA on lab takes 100% more time"));
    text_fini(&text);
    test_store_destroy(test);
}

TEST(a_step_in_old_results_raises_no_alert_then_or_later)
{
    struct test_store *test = test_store_create();
    struct db *db = test_store_write(test);
    import_a_step(db, clock_unix_ms() - 8 * DAY_MS);
    import_go(db, "BenchmarkA 1 2001 ns/op\n", clock_unix_ms());
    assert_int_equal(db_select_integer(db, "SELECT count(*) FROM changes", NULL), 1);
    assert_int_equal(read_alerts(db).count, 0);
    test_store_commit(db);
    test_store_destroy(test);
}

TEST(only_a_job_that_failed_whole_is_reported_as_failed)
{
    struct test_store *test = test_store_create();
    struct db *db = test_store_write(test);
    struct id partly = import_go(db, "BenchmarkA 1 5 ns/op\n--- FAIL: BenchmarkB\n", 1);
    struct id whole = import_go(db, "BenchmarkB\n--- FAIL: BenchmarkB\n    no disk\n", 2);
    alerts_review_job(db, partly.text);
    alerts_review_job(db, whole.text);
    struct alerts alerts = read_alerts(db);
    test_store_commit(db);
    assert_int_equal(alerts.count, 1);
    assert_int_equal(alerts.items->kind, ALERT_JOB_FAILED);
    assert_string_equal(alerts.items->subject->job_id, whole.text);
    assert_string_equal(alerts.items->failures.items->error, "no disk");
    test_store_destroy(test);
}

TEST(a_case_lapses_only_if_it_worked_in_the_previous_job_of_its_schedule)
{
    struct test_store *test = test_store_create();
    struct db *db = test_store_write(test);
    import_go(db, "BenchmarkA 1 5 ns/op\nBenchmarkB 1 5 ns/op\n--- FAIL: BenchmarkC\n", 1);
    struct id id =
        import_go(db, "BenchmarkA 1 5 ns/op\n--- FAIL: BenchmarkB\n--- FAIL: BenchmarkC\n", 2);
    alerts_review_job(db, id.text);
    assert_int_equal(read_alerts(db).count, 0);

    db_script(db,
              "INSERT INTO schedules (id, timing, spec, created_at) VALUES ('s', '{}', '{}', 0);"
              "UPDATE jobs SET schedule_seq = 1");
    alerts_review_job(db, id.text);
    struct alerts alerts = read_alerts(db);
    test_store_commit(db);
    assert_int_equal(alerts.count, 1);
    assert_int_equal(alerts.items->kind, ALERT_CASES_LAPSED);
    assert_string_equal(alerts.items->subject->schedule_id, "s");
    assert_int_equal(alerts.items->cases.count, 1);
    assert_string_equal(alerts.items->cases.items->name, "BenchmarkB");
    test_store_destroy(test);
}

TEST(a_new_webhook_gets_the_alerts_from_then_on_in_order)
{
    struct test_store *test = test_store_create();
    struct db *db = test_store_write(test);
    int64_t seq;
    lose(db, "before");
    alerts_set_webhooks(db, strings_from_words(&test->arena, "hook"));
    lose(db, "first");
    lose(db, "second");
    assert_string_equal(alerts_next_for(db, "hook", &seq)->machine, "first");
    assert_string_equal(alerts_next_for(db, "hook", &seq)->machine, "first");
    alerts_mark_sent(db, "hook", seq);
    assert_string_equal(alerts_next_for(db, "hook", &seq)->machine, "second");
    alerts_mark_sent(db, "hook", seq);
    assert_null(alerts_next_for(db, "hook", &seq));
    test_store_commit(db);
    test_store_destroy(test);
}

TEST(a_post_of_a_large_alert_keeps_the_first_items_and_their_count)
{
    LOCAL_ARENA(arena);
    struct alert_subject subject = {.title = "many", .job_id = "j"};
    struct alert alert = {.id = "a", .kind = ALERT_JOB_FAILED, .subject = &subject};
    struct text error = {0};
    for (int i = 0; i < 500; i++)
        text_add(&error, "&\xC3\xBC");
    const char *long_error = arena_take_text(&arena, &error);
    for (int i = 0; i < 1000; i++)
        LIST_ADD(&arena, &alert.failures,
                 {.machine = arena_printf(&arena, "m%d", i), .error = long_error});
    const char *body = alert_webhook_body(&arena, &alert, "http://hub");
    assert_in_range(strlen(body), 50000, 100000);
    json_auto_t *post = json_loads(body, 0, NULL);
    const json_t *posted = json_object_get(post, "alert");
    const json_t *failures = json_object_get(posted, "failures");
    assert_int_equal(json_integer_value(json_object_get(posted, "failure_count")), 1000);
    assert_string_equal(json_get_text(json_array_get(failures, 0), "machine"), "m0");
    assert_string_equal(json_get_text(posted, "job_id"), "j");
    assert_in_range(strlen(json_get_text(post, "text")), 12000, 12100);
    assert_true(string_ends_with(json_get_text(post, "text"), "...\nhttp://hub/#/jobs/j"));

    alert = (struct alert){.id = "b", .kind = ALERT_CHANGE_POINTS, .subject = &subject};
    for (int i = 0; i < 2500; i++)
        LIST_ADD(&arena, &alert.changes, {.id = "c", .name = "n", .machine = "m", .ratio = 2});
    body = alert_webhook_body(&arena, &alert, NULL);
    assert_in_range(strlen(body), 50000, 100000);
    assert_contains(body, "\"change_count\":2500");
    assert_contains(body, "- and 2490 more");
}
