#include "store/db.h"
#include "test_store.h"
#include "unit.h"

#include <math.h>

TEST(a_document_of_any_length_is_unpacked_as_it_was_and_damage_is_noticed)
{
    for (int numbers = 0; numbers < 100000; numbers = numbers * 10 + 1) {
        LOCAL_TEXT(text);
        LOCAL_TEXT(packed);
        LOCAL_TEXT(unpacked);
        for (int i = 0; i < numbers; i++)
            text_addf(&text, "\"é\":%.9f,", sqrt(i));
        document_pack(&packed, text_get(&text), text.length);
        assert_true(document_unpack(&unpacked, packed.data, packed.length));
        assert_string_equal(text_get(&unpacked), text_get(&text));
        assert_false(document_unpack(&unpacked, packed.data, packed.length - 1));
        assert_false(document_unpack(&unpacked, NULL, 0));
        packed.data[packed.length / 2] ^= 1;
        assert_false(document_unpack(&unpacked, packed.data, packed.length));
    }
}

TEST(a_damaged_document_is_an_error_and_no_run)
{
    struct test_store *test = test_store_create();
    struct db *db = test_store_write(test);
    struct run_place place = test_job(db, "job");
    place.id = "run";
    test_add_run(db, &place, test_run(&test->arena, "read", 1, 50));
    db_script(db, "UPDATE run_documents SET packed = substr(packed, 1, 40)");
    assert_null(runs_find(db, "run"));
    test_store_refuse(db, ERROR_SYSTEM, "Restore a backup");
    test_store_destroy(test);
}

/* Stored medians are known by these positions, so a new metric goes at the end of the table. */
TEST(metrics_keep_their_positions)
{
    LOCAL_ARENA(arena);
#define LATENCIES(of)                                                                              \
    of "latency_mean " of "latency_p50 " of "latency_p90 " of "latency_p99 " of "latency_p999 " of \
       "latency_max "
#define IO(of) of "bandwidth " of "iops " LATENCIES(of)
    struct strings stored =
        strings_from_words(&arena, "time cpu peak_rss rss_growth longest_stall " IO("")
                                       LATENCIES("sync_") IO("read_") IO("write_"));
    FOR_EACH (name, stored)
        assert_int_equal(medians_position(metric_find(&arena, *name)), name - stored.items);
}

TEST(the_medians_of_a_run_are_read_back_exactly)
{
    LOCAL_ARENA(arena);
    LOCAL_TEXT(medians);
    struct run *run = test_run(&arena, "read", 1, 50);
    run->source = "fio";
    run->direction = IO_READ;
    run->bytes_per_second = 1e9 / 3;
    run->io_operations_per_second = 0;
    figures_set(&arena, &run->counters, "probes", -2.5);
    figures_set(&arena, &run->counters, "probes/op", 7);
    medians_write(&medians, run);

    struct strings names = metric_names(&arena);
    names.items[0] = "counter:probes";
    LIST_ADD(&arena, &names, "probes/op");
    const uint8_t *bytes = (const uint8_t *)medians.data;
    double median;
    FOR_EACH (name, names) {
        const struct metric *metric = metric_find(&arena, *name);
        double expected = metric_median(metric, run);
        assert_true(
            medians_read(bytes, medians.length, medians_position(metric), metric->figure, &median));
        assert_true(median == expected || (isnan(median) && isnan(expected)));
    }
    assert_false(medians_read(bytes, medians.length, 0, "absent", &median));
    assert_false(medians_read(bytes, medians.length - 1, 0, "probes/op", &median));
}
