#include "spec/rules.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/units.h"
#include "spec/settings.h"
#include "spec/strategies.h"
#include "spec/value.h"

#include <inttypes.h>

struct file_totals rules_file_totals(const json_t *settings)
{
    struct file_totals totals = {0};
    int64_t copies = json_get_integer(settings, "copies");
    FOR_EACH_ITEM (item, i, json_object_get(settings, "file_sizes")) {
        int64_t size = json_integer_value(item);
        totals.count = saturating_sum(totals.count, copies);
        totals.bytes = saturating_sum(totals.bytes, saturating_product(size, copies));
        totals.largest = larger(totals.largest, size);
    }
    return totals;
}

static int count_copies(json_t *settings, int64_t total, json_t *notes, struct error *error)
{
    int64_t one_set = rules_file_totals(settings).bytes;
    if (!one_set)
        return error_at(error, ERROR_INVALID, "total_size",
                        "Empty files never add up to a total_size; use \"copies\".");
    int64_t copies = divide_up(total, one_set);
    json_set_integer(settings, "copies", copies);
    if (total % one_set)
        json_add_note(notes, "total_size %s is rounded up to %" PRId64 " times %s",
                      units_size_exact(total).text, copies, units_size_exact(one_set).text);
    return 0;
}

static int check_files(json_t *settings, int64_t total_size, json_t *notes, struct error *error)
{
    if (!json_object_get(settings, "file_sizes"))
        return error_at(error, ERROR_INVALID, "file_sizes",
                        "The %s workload needs files; add \"file_sizes\": [\"64MiB\"], or "
                        "\"file_size\".",
                        json_get_text(settings, "workload"));
    if (total_size && count_copies(settings, total_size, notes, error))
        return -1;

    struct file_totals totals = rules_file_totals(settings);
    int64_t passes = json_get_integer(settings, "passes");
    if (json_text_is(settings, "workload", "write") && totals.count <= SPEC_MAX_FILES &&
        totals.count * passes > SPEC_MAX_FILES)
        return error_at(error, ERROR_INVALID, "passes",
                        "Each pass of a write makes its files anew, and a case has at most %d.",
                        SPEC_MAX_FILES);
    if (totals.count > SPEC_MAX_FILES)
        return error_at(error, ERROR_INVALID, total_size ? "total_size" : "copies",
                        "That makes %" PRId64 " files, and a case has at most %d; use fewer or "
                        "larger files, or \"passes\".",
                        totals.count, SPEC_MAX_FILES);
    if (totals.count * passes > SPEC_MAX_OPERATIONS ||
        saturating_product(totals.bytes, passes) > 1024 * TIB)
        return error_at(error, ERROR_INVALID, passes > 1 ? "passes" : "file_sizes",
                        "One iteration may have at most %d operations and 1024 TiB; use fewer "
                        "passes or less data.",
                        SPEC_MAX_OPERATIONS);
    return 0;
}

json_t *rules_complete(const json_t *combination, json_t *notes, struct error *error)
{
    json_t *settings = json_object();
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)combination, name, value) {
        if (string_is(name, "file_size"))
            json_object_set_new(settings, "file_sizes", json_pack("[O]", value));
        else if (!string_is(name, "total_size"))
            json_object_set(settings, name, value);
    }
    if (json_text_is(settings, "chunk_size", "auto") && json_text_is(settings, "runtime", "native"))
        json_set_text(settings, "chunk_size", "whole");

    if (setting_suits_workload(setting_find("file_sizes"), settings) &&
        check_files(settings, json_get_integer(combination, "total_size"), notes, error)) {
        json_decref(settings);
        return NULL;
    }
    return settings;
}

static json_t *missing_strategy(const json_t *settings)
{
    const char *runtime = json_get_text(settings, "runtime");
    const char *workload = json_get_text(settings, "workload");
    json_t *offered = strategy_names(runtime_family(runtime), workload);
    struct text list = {0};
    text_add_joined(&list, offered, ", ");
    json_t *reason =
        !list.length ? json_sprintf("the %s runtime has no workload %s", runtime, workload)
                     : json_sprintf("the %s runtime has no strategy %s for %s; it has %s", runtime,
                                    json_get_text(settings, "strategy"), workload, text_get(&list));
    text_fini(&list);
    json_decref(offered);
    return reason;
}

static const char *direct_conflict(const json_t *settings)
{
    if (strategy_has(settings, TRAIT_MAPS_FILES))
        return "a mapping always goes through the page cache, so mmap cannot honour cache "
               "\"direct\"; "
               "use \"cold\", or another strategy";
    if (!json_text_is(settings, "runtime", "native") || json_text_is(settings, "workload", "gzip"))
        return "only native reads and writes align their buffers for cache \"direct\"; use "
               "\"cold\"";
    return NULL;
}

static int64_t largest_buffer(const json_t *settings)
{
    int64_t largest = rules_file_totals(settings).largest;
    int64_t chunk = json_get_integer(settings, "chunk_size");
    return chunk && json_text_is(settings, "buffer", "reuse") ? smaller(chunk, largest) : largest;
}

static const char *setting_conflict(const json_t *settings)
{
    bool writes = json_text_is(settings, "workload", "write");
    if (json_text_is(settings, "access", "random") && !json_text_is(settings, "runtime", "native"))
        return "random access is native only";
    if (writes && json_text_is(settings, "cache", "cold"))
        return "a write makes new files, so there is nothing to evict; use cache \"warm\" or "
               "\"direct\"";
    if (writes && string_starts_with(json_get_text(settings, "buffer"), "concat"))
        return "a write has no chunks to join; use buffer \"reuse\", \"keep\" or \"free\"";
    if (json_get_flag(settings, "huge_pages") && largest_buffer(settings) < 128 * KIB)
        return "huge_pages needs a buffer of 128 KiB or more";
    if (json_text_is(settings, "chunk_size", "auto") && json_text_is(settings, "buffer", "reuse"))
        return "the whole-file call brings its own buffer, so it cannot reuse one; set chunk_size "
               "to "
               "\"whole\" or a size";
    if (json_text_is(settings, "codec", "libdeflate") &&
        (!json_text_is(settings, "runtime", "native") || strategy_has(settings, TRAIT_STREAMS)))
        return "libdeflate is native only, and cannot stream; use codec \"zlib\"";
    if (strategy_has(settings, TRAIT_COARSE_TIMERS) &&
        value_nanoseconds(settings, "io_delay") % MILLISECOND)
        return "these timers count whole milliseconds; round io_delay, or use \"tuned\" or Go";
    return json_text_is(settings, "cache", "direct") ? direct_conflict(settings) : NULL;
}

json_t *rules_conflict(const json_t *settings)
{
    return strategy_of(settings) ? json_string(setting_conflict(settings))
                                 : missing_strategy(settings);
}
