#include "unit.h"

#include "base/json.h"
#include "model/job.h"
#include "model/metric.h"

#define RUN                                                                                        \
    "{\"state\": \"done\", \"samples_ns\": [3, 1.5], \"time_ns\": {\"median\": 2.25},"             \
    " \"started_at\": \"2026-03-01T08:00:00.000Z\", \"warnings\": [\"slow\"], \"chosen\": {},"     \
    " \"case\": {\"workload\": \"read\", \"chunk_size\": \"whole\", \"warmup\": \"2s\","           \
    " \"from_a_later_release\": 7}, \"counters\": {\"faults\": 4, \"unknown\": null},"             \
    " \"sample_figures\": {\"user_cpu_ns\": [1, 2], \"system_cpu_ns\": [10, 20]},"                 \
    " \"cache\": {\"achieved\": false}, \"conditions\": {\"disk\": {\"model\": null}}}"

static const char *read_run(struct arena *arena, const char *text, struct run *run)
{
    json_t *json = json_loads(text, 0, NULL);
    assert_non_null(json);
    const char *flaw = record_from_json(arena, &run_type, run, json);
    json_decref(json);
    return flaw;
}

TEST(a_record_is_read_into_its_fields_and_what_is_missing_is_null)
{
    struct arena arena = {0};
    struct run run;
    assert_null(read_run(&arena, RUN, &run));
    assert_int_equal(run.state, RUN_DONE);
    assert_int_equal(run.started_at, 1772352000000);
    assert_int_equal(run.bench.chunk_word, CHUNK_WHOLE);
    assert_int_equal(run.bench.warmup_ns, 2000000000);
    assert_int_equal(run.bench.warmup_iterations, 0);
    assert_true(isnan(run.bytes) && isnan(figures_get(run.counters, "unknown")));
    assert_false(run_is_usable(&run));
    assert_near(metric_median(metric_find(&arena, "cpu"), &run), 16.5, 0);
    arena_fini(&arena);
}

TEST(a_record_is_written_alike_as_a_tree_and_as_text_and_keeps_unknown_settings)
{
    struct arena arena = {0};
    struct job_result result = {.attempt = {.id = "abc", .number = 2}};
    struct run run;
    read_run(&arena, RUN, &run);
    LIST_ADD(&arena, &result.runs, run);
    LIST_ADD(&arena, &result.runs, *(struct run *)record_copy(&arena, &run_type, &run));
    struct text text = {0};
    text_add_record(&text, &job_result_type, &result, IN_MESSAGE);
    json_t *tree = record_to_json(&job_result_type, &result, IN_MESSAGE);
    json_t *parsed = json_loads(text_get(&text), 0, NULL);
    assert_true(json_equal(tree, parsed));
    const json_t *runs = json_object_get(tree, "runs");
    assert_true(json_equal(json_array_get(runs, 0), json_array_get(runs, 1)));
    assert_contains(text_get(&text), "\"from_a_later_release\":7},\"chosen\":{}");
    assert_contains(text_get(&text), "\"started_at_ms\":1772352000000");
    assert_null(strstr(text_get(&text), "job_id"));
    assert_null(strstr(text_get(&text), "interrupted"));
    json_decref(parsed);
    json_decref(tree);
    text_fini(&text);
    arena_fini(&arena);
}

TEST(the_first_member_that_is_missing_or_of_the_wrong_type_is_named)
{
    struct arena arena = {0};
    struct run run;
    assert_string_equal(read_run(&arena, "{\"state\": \"\"}", &run), "state");
    assert_string_equal(read_run(&arena, "{\"state\": \"done\"}", &run), "samples_ns");
    assert_string_equal(read_run(&arena, "{\"state\": \"oom\", \"samples_ns\": [\"1\"]}", &run),
                        "samples_ns");
    assert_string_equal(read_run(&arena, "{\"name\": 1}", &run), "name");
    arena_fini(&arena);
}

TEST(an_index_finds_each_of_many_names_and_no_other)
{
    struct arena arena = {0};
    struct index index = {0};
    static const int targets[1000];
    for (int i = 0; i < 1000; i++)
        index_set(&arena, &index, arena_printf(&arena, "%d", i), &targets[i]);
    for (int i = 0; i < 1000; i++)
        assert_ptr_equal(index_get(&index, arena_printf(&arena, "%d", i)), &targets[i]);
    assert_null(index_get(&index, "1000"));
    arena_fini(&arena);
}

TEST(long_maps_are_equal_in_any_order_until_a_value_or_a_name_differs)
{
    LOCAL_ARENA(arena);
    struct map up = {0};
    struct map down = {0};
    for (int i = 0, last = 99999; i <= last; i++) {
        LIST_ADD(&arena, &up, {arena_printf(&arena, "%d", i), value_of_integer(i)});
        LIST_ADD(&arena, &down, {arena_printf(&arena, "%d", last - i), value_of_integer(last - i)});
    }
    assert_true(value_equal(value_of_map(up), value_of_map(down)));
    down.items[0].value.integer++;
    assert_false(value_equal(value_of_map(up), value_of_map(down)));
    down.items[0] = (struct map_entry){"other", up.items[up.count - 1].value};
    assert_false(value_equal(value_of_map(up), value_of_map(down)));
}
