#include "agent/agent.h"
#include "agent/spool.h"
#include "os/os.h"
#include "unit.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

static struct orders orders_of(struct arena *arena, const char *id, const char *settings)
{
    struct poll_answer answer;
    const char *text = arena_printf(arena,
                                    "{\"start\": [{\"id\": \"%s\", \"attempt\": 1,"
                                    " \"settings\": {\"samples\": 7, \"colour\": \"red\"},"
                                    " \"cases\": [{\"case\": {%s}}]}]}",
                                    id, settings);
    assert_null(record_parse(arena, &poll_answer_type, &answer, text, strlen(text)));
    orders_localise(arena, &answer.orders);
    return answer.orders;
}

TEST(orders_get_the_defaults_of_settings_that_the_hub_left_out)
{
    struct arena arena = {0};
    struct orders orders = orders_of(&arena, "0123456789ab", "\"file_size\": 4096");
    assert_int_equal(orders.start.count, 1);
    const struct assignment *job = orders.start.items;
    assert_int_equal(job->settings.samples, 7);
    assert_true(job->settings.timeout_ns > 0);
    assert_null(job->cases.items[0].unsupported);
    assert_string_equal(job->cases.items[0].bench.runtime, "native");
    arena_fini(&arena);
}

TEST(a_case_with_a_setting_of_a_later_release_is_unsupported)
{
    struct arena arena = {0};
    struct orders orders = orders_of(&arena, "0123456789ab", "\"warp_factor\": 9");
    const char *reason = orders.start.items[0].cases.items[0].unsupported;
    assert_non_null(reason);
    assert_contains(reason, "upgrade it");
    assert_contains(reason, "warp_factor");
    arena_fini(&arena);
}

TEST(a_job_whose_id_could_name_another_directory_is_not_started)
{
    struct arena arena = {0};
    assert_int_equal(orders_of(&arena, "../../../abc", "").start.count, 0);
    arena_fini(&arena);
}

TEST(the_spool_keeps_results_across_a_restart_with_members_that_it_does_not_know)
{
    static const char written[] =
        "{\"id\":\"0123456789ab\",\"attempt\":2,\"runs\":[],\"from_a_later_release\":1}";
    struct arena arena = {0};
    struct error error;
    const char *temporary = getenv("TMPDIR");
    char *directory = arena_printf(&arena, "%s/benchd-test-XXXXXX", temporary ? temporary : "/tmp");
    assert_non_null(mkdtemp(directory));
    struct spool spool;
    assert_int_equal(spool_init(&spool, directory, &error), 0);
    spool_fini(&spool);
    const char *path = arena_printf(&arena, "%s/results/0123456789ab-2.json", directory);
    assert_int_equal(files_replace(path, written), 0);

    assert_int_equal(spool_init(&spool, directory, &error), 0);
    struct spooled_result result = spool_first(&arena, &spool);
    assert_string_equal(result.message, written);
    assert_true(result.has_runs);
    spool_set_aside(&spool, result.attempt, "too large");
    spool_fini(&spool);

    assert_int_equal(spool_init(&spool, directory, &error), 0);
    struct attempts holding = {0};
    spool_add_holding(&arena, &spool, &holding);
    assert_int_equal(holding.count, 1);
    assert_true(holding.items[0].number == 2 && holding.items[0].stopping);
    result = spool_first(&arena, &spool);
    assert_false(result.has_runs);
    assert_contains(result.message, "too large");
    spool_remove(&spool, result.attempt);
    assert_null(spool_first(&arena, &spool).message);
    spool_fini(&spool);

    char *kept = files_dup_content("%s.refused", path);
    assert_string_equal(kept, written);
    free(kept);
    files_remove_tree(AT_FDCWD, directory);
    arena_fini(&arena);
}
