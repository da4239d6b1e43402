#include "hub/export.h"

#include "hub/alerts.h"
#include "hub/scheduler.h"
#include "store/db.h"
#include "test_store.h"
#include "unit.h"

#include <string.h>

/* More than one piece of an export holds. */
enum { RUNS = 150 };

static struct id add_results(struct test_store *test)
{
    struct text text = {0};
    for (int i = 0; i < RUNS; i++)
        text_addf(&text, "BenchmarkN%d 10 %d.5 ns/op 8 B/op\n", i, 100 + i);
    struct import import;
    struct error error;
    assert_int_equal(import_read(&test->arena, arena_take_text(&test->arena, &text),
                                 (struct import_options){.own_machine = "hub"}, &import, &error),
                     0);
    struct db *db = test_store_write(test);
    bool added;
    struct id id =
        imports_store(db, &import, record_create(&test->arena, &job_settings_type), &added);
    test_store_commit(db);
    return id;
}

static struct test_store *create_filled_store(void)
{
    struct test_store *test = test_store_create();
    add_results(test);
    struct db *db = test_store_write(test);
    scheduler_save(db, &(struct schedule){.timing = {"0 2 * * *", ZONE_UTC, NONE}});
    alerts_raise(db, (struct alert){.kind = ALERT_MACHINE_LOST, .machine = "hub"});
    db_script(db, "INSERT INTO baselines (name, job_seq, pinned_at) VALUES ('main', 1, 5)");
    test_store_commit(db);
    return test;
}

static char *export_of(struct test_store *test)
{
    struct text text = {0};
    struct export_position position = {0};
    struct db *db = store_read(test->store, &test->arena);
    while (export_add_piece(&text, db, &position))
        continue;
    test_store_commit(db);
    return arena_take_text(&test->arena, &text);
}

static struct restored restore(struct test_store *test, const char *export)
{
    struct restored restored;
    struct error error;
    if (export_restore(&test->arena, test->store, export, strlen(export), true, &restored, &error))
        fail_msg("%s", error.detail);
    return restored;
}

static const char *replace(struct arena *arena, const char *text, const char *from, const char *to)
{
    const char *at = strstr(text, from);
    assert_non_null(at);
    return arena_printf(arena, "%.*s%s%s", (int)(at - text), text, to, at + strlen(from));
}

static int64_t select_integer(struct test_store *test, const char *sql)
{
    struct db *db = test_store_write(test);
    int64_t integer = db_select_integer(db, sql, NULL);
    test_store_commit(db);
    return integer;
}

TEST(an_export_restored_into_an_empty_store_gives_the_same_export)
{
    struct test_store *from = create_filled_store();
    struct test_store *to = test_store_create();
    const char *export = export_of(from);
    assert_int_equal(restore(to, export).added[EXPORT_RUN], RUNS);
    /* The first line has the time of the export. */
    assert_string_equal(strchr(export_of(to), '\n'), strchr(export, '\n'));

    struct restored again = restore(to, export);
    for (int kind = 0; kind < EXPORT_END; kind++)
        assert_int_equal(again.added[kind], 0);
    test_store_destroy(to);
    test_store_destroy(from);
}

TEST(a_store_with_work_of_its_own_pauses_schedules_and_keeps_its_own_imports)
{
    struct test_store *from = create_filled_store();
    struct test_store *to = test_store_create();
    struct id ours = add_results(to);
    struct restored restored = restore(to, export_of(from));
    assert_string_equal(restored.last_job, ours.text);
    assert_int_equal(restored.added[EXPORT_MACHINE], 0);
    assert_int_equal(restored.added[EXPORT_JOB], 0);
    assert_int_equal(restored.added[EXPORT_RUN], 0);
    assert_int_equal(restored.added[EXPORT_BASELINE], 1);
    assert_int_equal(select_integer(to, "SELECT count(*) FROM schedules WHERE next_at IS NULL"), 1);
    test_store_destroy(to);
    test_store_destroy(from);
}

TEST(a_job_that_had_not_ended_is_restored_as_cancelled)
{
    struct test_store *from = create_filled_store();
    struct test_store *to = test_store_create();
    restore(to, replace(&to->arena, export_of(from), "\"state\":\"done\"", "\"state\":\"queued\""));
    assert_int_equal(select_integer(to, "SELECT state = 'cancelled' FROM jobs"), 1);
    test_store_destroy(to);
    test_store_destroy(from);
}

TEST(a_bad_record_is_named_by_line_and_member_and_nothing_is_added)
{
    static const char *const edits[][3] = {
        {"\"workers\":0", "\"workers\":-1",
         "Line 2, read as benchd's export: the machine has no valid workers."},
        {"0 2 * * *", "0 99 * * *", "Line 3,"},
        {"\"claims\":[]", "\"claims\":[1]",
         "Line 4, read as benchd's export: the job has no valid claims."},
        {"\"parent\":null", "\"parent\":\"x\"", "the job has no valid parent."},
        {"\"samples_ns\":[", "\"samples_ns\":[null,",
         "Line 5, read as benchd's export: the run has no valid samples_ns."},
        {"\"type\":\"alert\"", "\"type\":\"other\"", "the record has no known type."},
        {"\"records\":", "\"records\":1", "lines are missing from the export, or were added."},
    };
    struct test_store *from = create_filled_store();
    struct test_store *to = test_store_create();
    const char *export = export_of(from);
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        const char *bad = replace(&to->arena, export, edits[i][0], edits[i][1]);
        struct restored restored;
        struct error error;
        assert_int_equal(
            export_restore(&to->arena, to->store, bad, strlen(bad), true, &restored, &error), -1);
        if (!strstr(error.detail, edits[i][2]))
            fail_msg("%s", error.detail);
        assert_int_equal(select_integer(to, "SELECT count(*) FROM machines"), 0);
    }
    test_store_destroy(to);
    test_store_destroy(from);
}
