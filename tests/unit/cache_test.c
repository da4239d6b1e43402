#include "base/clock.h"
#include "base/numbers.h"
#include "runner/measurement.h"
#include "spec/document.h"
#include "spec/spec.h"
#include "unit.h"

static enum cache_verdict judge(enum cache_mode mode, double resident, double from_storage,
                                bool remote)
{
    return page_cache_judge(mode, (struct cache_evidence){.resident_fraction = resident,
                                                          .storage_bytes = from_storage * 1e6,
                                                          .file_bytes = 1e6,
                                                          .remote = remote});
}

TEST(cold_needs_both_an_empty_cache_and_reads_from_storage)
{
    assert_int_equal(judge(CACHE_COLD, 0, 1, false), CACHE_ACHIEVED);
    assert_int_equal(judge(CACHE_COLD, 0.5, 1, false), CACHE_MISSED);
    assert_int_equal(judge(CACHE_COLD, 0, 0.5, false), CACHE_MISSED);
}

TEST(warm_needs_both_a_full_cache_and_no_reads_from_storage)
{
    assert_int_equal(judge(CACHE_WARM, 1, 0, false), CACHE_ACHIEVED);
    assert_int_equal(judge(CACHE_WARM, 0.9, 0, false), CACHE_MISSED);
    assert_int_equal(judge(CACHE_WARM, 1, 0.1, false), CACHE_MISSED);
}

TEST(what_cannot_be_seen_is_unknown)
{
    assert_int_equal(judge(CACHE_COLD, 0, 1, true), CACHE_UNKNOWN);
    assert_int_equal(judge(CACHE_DIRECT, 1, NAN, false), CACHE_UNKNOWN);
    assert_int_equal(judge(CACHE_WARM, NAN, NAN, false), CACHE_UNKNOWN);
}

static struct arena arena;

static const struct disk_info old_zfs = {.own_cache = "the ARC", .hides_cache_hits = true};
static const struct disk_info new_zfs = {.own_cache = "the ARC"};

/* One sample of a megabyte. The run lasts until the next call. */
struct trial {
    const char *spec; /* beside the size */
    struct disk_info disk;
    double resident_fraction;
    double stored_share;
    struct noise noise;
};

static struct run run_of(struct trial trial)
{
    arena_fini(&arena);
    const char *text = arena_printf(&arena, "{\"file_size\": 1000000, %s}", trial.spec);
    struct map spec;
    struct plan plan;
    struct error error;
    assert_int_equal(document_parse(&arena, text, strlen(text), &spec, &error), 0);
    assert_int_equal(spec_plan(&arena, spec, NULL, &plan, &error), 0);

    struct run run;
    struct measurement measurement;
    measurement_init(&arena, &measurement, &run, plan.cases.items);
    struct prepared_case *prepared = &measurement.prepared;
    *prepared = (struct prepared_case){workload_find(run.bench.workload), .disk = trial.disk};
    dataset_init(&arena, &prepared->dataset, &run.bench, NULL, &(struct corpora){0}, &error);
    bool writes = prepared->writes_output = prepared->dataset.made_by_case;

    struct sample sample = {.verified = true,
                            .iterations = 1,
                            .elapsed_ns = 1e9,
                            .bytes = 1000000,
                            .operations = 1,
                            .concurrency_reached = 8,
                            .written_resident_fraction = trial.resident_fraction};
    figures_set(&arena, &sample.counters, writes ? "storage_write_bytes" : "storage_read_bytes",
                trial.stored_share * 1e6);
    trial.noise.elapsed_ns = SECOND;
    measurement_add_check(&measurement, &sample);
    measurement_add_sample(
        &measurement, &sample,
        (struct observations){trial.resident_fraction, NAN, NAN, NAN, NAN, .noise = trial.noise});
    measurement_finish(&measurement, (struct map){0}, false);
    assert_int_equal(run.samples_ns.count, 1);
    return run;
}

static const char *warnings_of(struct run run)
{
    return strings_join(&arena, run.warnings, "\n");
}

#define DIRECT_WRITE "\"workload\": \"write\", \"cache\": \"direct\""

TEST(on_old_zfs_no_state_of_the_cache_can_be_told)
{
    const char *specs[] = {"\"cache\": \"cold\"", "\"cache\": \"direct\"", "\"cache\": \"warm\"",
                           DIRECT_WRITE};
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        struct run run = run_of((struct trial){specs[i], old_zfs, .stored_share = 1});
        assert_int_equal(run.cache.achieved, ANSWER_UNKNOWN);
        assert_true(isnan(run.cache.storage_read_bytes) && isnan(run.cache.resident_fraction));
        assert_contains(warnings_of(run), "ARC");
    }
}

TEST(on_new_zfs_reads_are_judged_by_the_misses_alone)
{
    struct run run = run_of((struct trial){"\"cache\": \"direct\"", new_zfs, .stored_share = 1});
    assert_int_equal(run.cache.achieved, ANSWER_YES);
    assert_string_equal(warnings_of(run), "");
    run = run_of((struct trial){"\"cache\": \"warm\"", new_zfs, .stored_share = 0});
    assert_int_equal(run.cache.achieved, ANSWER_YES);
    run = run_of((struct trial){"\"cache\": \"cold\"", new_zfs, .stored_share = 0});
    assert_int_equal(run.cache.achieved, ANSWER_NO);
    assert_contains(warnings_of(run), "ARC");
    run = run_of((struct trial){DIRECT_WRITE, new_zfs, .stored_share = 1});
    assert_int_equal(run.cache.achieved, ANSWER_UNKNOWN);
}

TEST(a_direct_write_that_stays_in_the_page_cache_is_not_achieved)
{
    struct trial trial = {DIRECT_WRITE, .stored_share = 1};
    assert_int_equal(run_of(trial).cache.achieved, ANSWER_YES);
    trial.resident_fraction = 1;
    struct run run = run_of(trial);
    assert_int_equal(run.cache.achieved, ANSWER_NO);
    assert_contains(warnings_of(run), "through the page cache");
}

#define QUEUED ", \"concurrency\": 8, \"chunk_size\": 4096, \"strategy\": "

TEST(direct_writes_that_extend_a_file_claim_no_queue_depth)
{
    const char *serial[] = {DIRECT_WRITE QUEUED "\"io_uring\"", DIRECT_WRITE QUEUED "\"threads\"",
                            DIRECT_WRITE QUEUED "\"threads\", \"access\": \"random\""};
    const char *parallel[] = {DIRECT_WRITE QUEUED "\"io_uring\", \"access\": \"random\"",
                              DIRECT_WRITE QUEUED "\"tuned\"", DIRECT_WRITE QUEUED "\"async\"",
                              "\"cache\": \"direct\"" QUEUED "\"io_uring\""};
    for (size_t i = 0; i < COUNT_OF(serial); i++) {
        struct run run = run_of((struct trial){serial[i], .stored_share = 1});
        assert_true(isnan(run.concurrency_reached));
        assert_contains(warnings_of(run), "one at a time");
    }
    for (size_t i = 0; i < COUNT_OF(parallel); i++) {
        struct run run = run_of((struct trial){parallel[i], .stored_share = 1});
        assert_near(run.concurrency_reached, 8, 0);
        assert_null(strstr(warnings_of(run), "one at a time"));
    }
}

TEST(the_work_of_the_journal_is_not_blamed_on_other_processes)
{
    struct trial trial = {"\"workload\": \"write\"",
                          .noise.others = {.cpu_ns = SECOND, .write_bytes = 157 * MIB}};
    struct run run = run_of(trial);
    assert_string_equal(warnings_of(run), "");
    assert_near(run.noise->other_io_bytes_per_second, 0, 0);
    assert_near(run.noise->extra_write_bytes_per_second, 157 * MIB, 0);

    trial.spec = "\"workload\": \"read\"";
    trial.resident_fraction = 1;
    run = run_of(trial);
    assert_contains(warnings_of(run), "other processes moved 157 MiB/s");
    assert_contains(warnings_of(run), "other processes kept 1.0 cores busy");
}

TEST(other_processes_are_still_noticed_beside_a_write)
{
    struct run run = run_of((struct trial){
        "\"workload\": \"write\"",
        .noise.others = {.cpu_ns = SECOND, .user_cpu_ns = SECOND / 2, .read_bytes = 20 * MIB}});
    assert_contains(warnings_of(run), "other processes moved 20.0 MiB/s");
    assert_contains(warnings_of(run), "other processes kept 0.5 cores busy");
}
