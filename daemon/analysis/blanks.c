/* BRIDGE: the whole file. */
#include "analysis/blanks.h"

#include "model/run.h"

#define UNKNOWN_UNLESS_GIVEN                                                                       \
    "label case chosen error iterations bytes operations output_bytes bytes_per_second "           \
    "iterations_per_second operations_per_second io_operations_per_second latency_ns "             \
    "margin_of_error_percent peak_rss_bytes rss_growth_bytes concurrency_reached noise"

void blanks_fill(json_t *run)
{
    json_t *blanks = json_pack("{s:b, s:b, s:{}, s:{}, s:{s:n, s:n, s:n, s:n}}", "verified", false,
                               "shared", false, "counters", "sample_figures", "cache", "requested",
                               "achieved", "resident_fraction", "storage_read_bytes");
    json_t *unknown = json_words(UNKNOWN_UNLESS_GIVEN);
    FOR_EACH_ITEM (member, i, unknown)
        json_object_set_new(blanks, json_string_value(member), json_null());
    json_decref(unknown);
    json_object_update_missing_new(run, blanks);

    struct run blank;
    record_init(&run_type, &blank);
    json_t *whole = record_to_json(&run_type, &blank, IN_DOCUMENT);
    json_t *time = json_incref(json_object_get(whole, "time_ns"));
    json_decref(whole);
    json_object_update_existing(time, json_object_get(run, "time_ns"));
    json_object_set_new(run, "time_ns", time);
}
