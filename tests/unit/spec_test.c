#include "spec/document.h"
#include "spec/settings.h"
#include "spec/spec.h"
#include "unit.h"
#include "workloads/workload.h"

#include <stdlib.h>

static struct arena arena;

/* Specs are written with single quotes here. The plan lasts until the next call. */
static int try_plan(const char *source, struct plan *plan, struct error *error)
{
    arena_fini(&arena);
    char *text = arena_strdup(&arena, source);
    for (char *quote; (quote = strchr(text, '\''));)
        *quote = '"';
    struct offers names = {.targets = strings_from_words(&arena, "default ssd"),
                           .runtimes = strings_from_words(&arena, "native node go"),
                           .corpora = strings_from_words(&arena, "site")};
    struct map spec;
    *plan = (struct plan){0};
    return document_parse(&arena, text, strlen(text), &spec, error) ||
           spec_plan(&arena, spec, &names, plan, error);
}

/* One member of each case, joined by |. */
static void assert_cases(const char *source, const char *member, const char *expected)
{
    struct error error = {0};
    struct plan plan;
    struct strings members = {0};
    try_plan(source, &plan, &error);
    assert_string_equal(error.detail, "");
    FOR_EACH (planned, plan.cases)
        LIST_ADD(&arena, &members,
                 map_get_text(record_to_map(&arena, &planned_case_type, planned, IN_ALL), member));
    assert_string_equal(strings_join(&arena, members, "|"), expected);
}

static void assert_refused(const char *source, const char *field, const char *part)
{
    struct error error = {0};
    struct plan plan;
    assert_true(try_plan(source, &plan, &error));
    assert_string_equal(error.field, field);
    assert_contains(error.detail, part);
}

static void assert_defaults_are_in_stored_form(const struct setting *table)
{
    for (const struct setting *setting = table; setting->name; setting++) {
        struct value parsed = {0};
        struct error error;
        if (setting->fallback.kind)
            setting_parse(&arena, setting, setting->fallback, "", NULL, &parsed, &error);
        assert_true(value_equal(parsed, setting->fallback));
    }
}

TEST(every_default_passes_the_parser_unchanged)
{
    assert_defaults_are_in_stored_form(case_settings());
    assert_defaults_are_in_stored_form(job_setting_table());
}

TEST(every_setting_that_a_workload_lists_exists_once)
{
    for (const struct workload_type *const *workload = workloads; *workload; workload++) {
        struct strings names = strings_from_words(&arena, (*workload)->shared_settings);
        FOR_EACH (name, names)
            assert_non_null(setting_find(*name));
    }
    for (const struct setting *setting = case_settings(); setting->name; setting++)
        assert_ptr_equal(setting_find(setting->name), setting);
}

TEST(lists_multiply_only_where_they_apply)
{
    assert_cases("{'file_size': '1k', 'strategy': ['sync', 'async'], 'concurrency': [1, 4]}",
                 "title", "sync|async concurrency=1|async concurrency=4");
}

TEST(file_sizes_is_one_set_and_a_list_of_lists_sweeps)
{
    assert_cases("{'file_sizes': ['1k', '2k']}", "work", "read 1KiB+2KiB");
    assert_cases("{'file_sizes': [['1k'], ['1k', '1k']]}", "work", "read 1KiB|read 1KiB+1KiB");
    assert_cases("{'file_size': ['1k', '2k'], 'total_size': '4k'}", "work",
                 "read 1KiB copies=4|read 2KiB copies=2");
}

TEST(long_sets_with_the_same_count_and_total_are_different_work)
{
    struct error error;
    struct plan plan;
    try_plan("{'file_sizes': [[2, 2, 2, 2, 2, 2, 2], [1, 1, 1, 1, 1, 1, 8]]}", &plan, &error);
    assert_int_equal(plan.cases.count, 2);
    FOR_EACH (planned, plan.cases)
        assert_int_equal(string_is(planned->work, plan.cases.items[0].work),
                         planned == plan.cases.items);
}

TEST(each_workload_and_runtime_has_its_own_defaults)
{
    assert_cases(
        "{'workload': ['read', 'gzip', 'flow'], 'file_size': 1, 'level': 9, 'runtime': 'node'}",
        "name",
        "read sync runtime=node 1B|gzip sync runtime=node level=9|flow callback runtime=node");
}

TEST(settings_override_a_preset_and_scale_leaves_them_alone)
{
    assert_cases("{'preset': 'quick', 'scale': 0.25, 'strategy': 'sync'}", "work",
                 "read 4MiB+8MiB|read 4MiB+8MiB|read 4MiB+8MiB");
    assert_cases("{'preset': 'quick', 'scale': 0.25, 'file_size': '1m', 'concurrency': 8}", "name",
                 "read sync 1MiB|read async 1MiB concurrency=8|read tuned 1MiB");
    assert_cases("{'preset': 'repeat-read', 'scale': 0.01, 'cases': [{'runtime': 'go'}]}", "name",
                 "read sync runtime=go 12B passes=100 buffer=free encoding=utf8");
    assert_refused("{'preset': 'large-file'}", "preset", "\"large-files\"");
    assert_refused("{'preset': 'quick', 'scale': '0,5'}", "scale", "0.5");
    assert_refused("{'preset': 'quick', 'passes': 0}", "passes", "use 1 to");
    assert_refused("{'file_size': 1, 'scale': 2}", "scale", "preset");
}

#define LABELLED "'file_size': 1, 'cases': [{'label': 'old'}, {'label': 'new'}], "

TEST(a_claim_that_cannot_be_judged_is_refused)
{
    assert_refused("{" LABELLED "'expect': [{'case': 'nwe', 'base': 'old', 'max_ratio': 1}]}",
                   "expect[0].case", "mean \"new\"");
    assert_refused("{" LABELLED "'expect': [{'case': 'new', 'max_ratio': 1}]}", "expect[0].base",
                   "needs");
    assert_refused("{" LABELLED "'expect': [{'case': 'new', 'base': 'old'}]}",
                   "expect[0].min_ratio", "needs");
    assert_refused("{" LABELLED
                   "'expect': [{'case': 'new', 'base': 'old', 'min_ratio': 3, 'max_ratio': 2}]}",
                   "expect[0].min_ratio", "no larger");
    assert_refused("{" LABELLED "'expect': [{'case': 'new', 'base': 'old', 'maxratio': 1}]}",
                   "expect[0].maxratio", "\"max_ratio\"");
    assert_refused("{" LABELLED "'expect': ['new']}", "expect", "list of objects");
}

TEST(equal_combinations_merge_but_entries_never_do)
{
    assert_cases("{'file_size': ['1k', 1024], 'chunk_size': ['auto', 'whole']}", "name",
                 "read sync 1KiB");
    assert_cases("{'file_size': 1, 'cases': [{'label': 'a'}, {'label': 'b'}, {}]}", "title",
                 "a|b|sync");
}

TEST(an_entry_overrides_either_form_of_a_setting)
{
    assert_cases(
        "{'file_size': 8, 'total_size': 64, 'cases': [{'file_sizes': [2]}, {'copies': 3}]}", "work",
        "read 2B copies=32|read 8B copies=3");
}

TEST(a_series_key_leaves_out_defaults_and_what_does_not_apply)
{
    assert_cases("{'file_size': '1k', 'concurrency': 9, 'cache': 'warm', 'samples': 3}",
                 "series_key", "{\"file_sizes\":[1024]}");
    assert_cases("{'file_size': 1, 'strategy': 'stream', 'buffer': ['concat', 'keep']}",
                 "series_key",
                 "{\"file_sizes\":[1],\"strategy\":\"stream\"}|"
                 "{\"buffer\":\"keep\",\"file_sizes\":[1],\"strategy\":\"stream\"}");
}

TEST(loose_spelling_gives_the_clean_case)
{
    assert_cases("\xEF\xBB\xBF{'file_sizes': '1 KIB', 'strategy': ' Async', 'concurrency': '4',\r\n"
                 "'passes': 2.0, 'warmup': '0.5 s', 'huge_pages': 'False', 'cache': null}",
                 "name", "read async 1KiB passes=2 concurrency=4 warmup=500ms");
}

TEST(a_refusal_names_field_cause_and_remedy)
{
    assert_refused("{'file_size': 1, 'concurency': 4}", "concurency",
                   "did you mean \"concurrency\"");
    assert_refused("{'file_size': 1, 'strategy': ['sync', 'asnyc']}", "strategy[1]",
                   "mean \"async\"");
    assert_refused("{'file_size': 1, 'strategy': 'libaio'}", "strategy", "mean \"aio\"");
    assert_refused("{'file_size': 1, 'target': '/mnt/x'}", "target", "--target NAME=PATH");
    assert_refused("{'file_sizes': ['1k', '1,5GB']}", "file_sizes[1]", "comma");
    assert_refused("{'file_size': 1, 'cases': [{}, {'passes': 0}]}", "cases[1].passes", "use 1 to");
    assert_refused("{'file_size': 1, 'cases': [{'samples': 2}]}", "cases[0].samples", "whole job");
    assert_refused("{'file_size': 1, 'samples': [1, 2]}", "samples", "not a list");
    assert_refused("{'file_size': 1, 'file_sizes': [1]}", "file_size", "only one");
    assert_refused("{'file_size': 1, 'target': '/etc'}", "target", "default, ssd");
    assert_refused("{'file_size': 1, 'concurrency': 'unbound'}", "concurrency", "\"unbounded\"");
    assert_refused("{'file_size': 0, 'total_size': 1}", "total_size", "copies");
    assert_refused("{'file_size': 1, 'meta': {'v': 1.10}}", "meta.v", "quotes");
    assert_refused("{}", "file_sizes", "needs files");
}

TEST(broken_json_gets_its_place_and_likely_cause)
{
    assert_refused("{'file_size': 1,\n}", "", "line 2");
    assert_refused("{'file_size': [1, ]}", "", "Remove the comma");
    assert_refused("{file_size: 1}", "", "shell");
    assert_refused("{'file_size': 1, 'file_size': 2}", "", "each key once");
    assert_refused("[]", "", "object");
    assert_refused("{'name': \u201Cx\u201D}", "", "typographic");
    assert_refused("{\\'file_size\\': 1}", "", "escaped once too often");
    assert_refused("{'file_size': 1 // bytes\n}", "", "no comments");
    assert_refused("{'file_size': 1} # bytes", "", "no comments");
    assert_refused("{'name': 'a/", "", "ends early");
}

TEST(lists_that_multiply_to_billions_are_refused_without_expanding_them)
{
    struct text list = {0};
    for (int i = 1; i <= 1000; i++)
        text_addf(&list, "%s%d", i > 1 ? "," : "", i);
    char *spec = xasprintf("{'file_size': [%s], 'passes': [%s], 'copies': [%s], 'warmup': [%s]}",
                           list.data, list.data, list.data, list.data);
    assert_refused(spec, "file_size", "more than 1000 cases");
    free(spec);
    text_fini(&list);
}
