#include "spec/expand.h"

#include "base/numbers.h"
#include "base/units.h"
#include "runtimes/runtime.h"
#include "spec/settings.h"

#include <inttypes.h>

static int check_files(const struct bench_case *bench, bool by_total_size, struct error *error)
{
    struct file_totals totals = case_file_totals(bench);
    int64_t passes = larger(1, bench->passes);
    if (totals.count > SPEC_MAX_FILES)
        return error_at(error, ERROR_INVALID, by_total_size ? "total_size" : "copies",
                        "That makes %" PRId64 " files, and a case has at most %d; use fewer or "
                        "larger files, or \"passes\".",
                        totals.count, SPEC_MAX_FILES);
    const struct workload_type *workload = workload_find(bench->workload);
    if (workload->check_limits && workload->check_limits(bench, totals, error))
        return -1;
    if (totals.count * passes > SPEC_MAX_OPERATIONS ||
        saturating_product(totals.bytes, passes) > 1024 * TIB)
        return error_at(error, ERROR_INVALID, passes > 1 ? "passes" : "file_sizes",
                        "One iteration may have at most %d operations and 1024 TiB; use fewer "
                        "passes or less data.",
                        SPEC_MAX_OPERATIONS);
    return 0;
}

static int count_copies(struct expansion *expansion, struct bench_case *bench, int64_t total)
{
    int64_t one_set = case_file_totals(bench).bytes;
    if (!one_set)
        return error_at(expansion->error, ERROR_INVALID, "total_size",
                        "Empty files never add up to a total_size; use \"copies\".");
    bench->copies = divide_up(total, one_set);
    map_set(expansion->arena, &bench->settings, "copies", value_of_integer(bench->copies));
    if (total % one_set)
        strings_add_note(expansion->arena, &expansion->notes,
                         "total_size %s is rounded up to %" PRId64 " times %s",
                         units_size_exact(total).text, bench->copies,
                         units_size_exact(one_set).text);
    return 0;
}

/* Spells out the short forms of a combination, so that equal work has equal settings. */
static int complete_case(struct expansion *expansion, const struct bench_case *combination,
                         struct bench_case *bench)
{
    struct arena *arena = expansion->arena;
    bool whole = combination->chunk_word == CHUNK_AUTO && case_traits(combination) & TRAIT_NATIVE;
    int64_t total_size = 0;
    FOR_EACH (entry, combination->settings) {
        if (string_is(entry->name, "file_size")) {
            struct values set = {0};
            LIST_ADD(arena, &set, entry->value);
            record_add(arena, &bench_case_type, bench, "file_sizes", value_of_list(set));
        } else if (string_is(entry->name, "total_size")) {
            total_size = entry->value.integer;
        } else {
            record_add(arena, &bench_case_type, bench, entry->name,
                       whole && string_is(entry->name, "chunk_size") ? value_of_text("whole")
                                                                     : entry->value);
        }
    }
    if (!workload_takes(workload_find(bench->workload), setting_find("file_sizes")))
        return 0;
    if (!bench->file_sizes.count)
        return error_at(expansion->error, ERROR_INVALID, "file_sizes",
                        "The %s workload needs files; add \"file_sizes\": [\"64MiB\"], or "
                        "\"file_size\".",
                        bench->workload);
    if (total_size && count_copies(expansion, bench, total_size))
        return -1;
    return check_files(bench, total_size, expansion->error);
}

static const char *explain_missing_strategy(struct arena *arena, const struct bench_case *bench)
{
    struct strings offered =
        strategy_names(arena, runtime_type_of(bench->runtime), workload_find(bench->workload));
    if (!offered.count)
        return arena_printf(arena, "the %s runtime has no workload %s", bench->runtime,
                            bench->workload);
    return arena_printf(arena, "the %s runtime has no strategy %s for %s; it has %s",
                        bench->runtime, bench->strategy, bench->workload,
                        strings_join(arena, offered, ", "));
}

static int64_t largest_buffer(const struct bench_case *bench)
{
    int64_t largest = case_file_totals(bench).largest;
    return bench->chunk_size && bench->buffer == BUFFER_REUSE ? smaller(bench->chunk_size, largest)
                                                              : largest;
}

/* Why no machine can honour the case, or NULL. */
static const char *find_conflict(struct arena *arena, const struct bench_case *bench)
{
    if (!case_strategy(bench))
        return explain_missing_strategy(arena, bench);
    const struct workload_type *workload = workload_find(bench->workload);
    unsigned traits = case_traits(bench);
    if (bench->access == ACCESS_RANDOM && !(traits & TRAIT_NATIVE))
        return "random access is native only";
    const char *conflict = workload->find_conflict ? workload->find_conflict(bench, traits) : NULL;
    if (conflict)
        return conflict;
    if (bench->huge_pages && largest_buffer(bench) < 128 * KIB)
        return "huge_pages needs a buffer of 128 KiB or more";
    if (bench->chunk_word == CHUNK_AUTO && bench->buffer == BUFFER_REUSE)
        return "the whole-file call brings its own buffer, so it cannot reuse one; set chunk_size "
               "to \"whole\" or a size";
    if (bench->cache == CACHE_DIRECT && traits & TRAIT_MAPS_FILES)
        return "a mapping always goes through the page cache, so mmap cannot honour cache "
               "\"direct\"; use \"cold\", or another strategy";
    if (bench->cache == CACHE_DIRECT && (!(traits & TRAIT_NATIVE) || !bench->buffer))
        return "only native reads and writes align their buffers for cache \"direct\"; use "
               "\"cold\"";
    return NULL;
}

/* One entry of a spec while its combinations are made. */
struct walk {
    struct expansion *expansion;
    struct map axes;
    const char *label;
    struct index seen; /* its cases so far, by their settings */
};

static int add_case(struct walk *walk, const struct bench_case *combination)
{
    struct expansion *expansion = walk->expansion;
    struct arena *arena = expansion->arena;
    if (++expansion->combinations > SPEC_MAX_CASES)
        return error_at(expansion->error, ERROR_INVALID, "cases",
                        "The lists multiply to more than %d cases; shorten them, or split the job.",
                        SPEC_MAX_CASES);
    expansion->sizes += combination->file_sizes.count;
    if (expansion->sizes > SPEC_MAX_SIZES_IN_ALL)
        return error_at(expansion->error, ERROR_INVALID, "file_sizes",
                        "The cases list more than %d sizes together; use copies, or split the job.",
                        SPEC_MAX_SIZES_IN_ALL);
    struct planned_case planned = {.label = walk->label};
    if (complete_case(expansion, combination, &planned.bench))
        return -1;

    struct text text = {0};
    text_add_value(&text, value_of_map(planned.bench.settings), true);
    const char *key = arena_take_text(arena, &text);
    if (index_get(&walk->seen, key))
        return 0;
    index_set(arena, &walk->seen, key, key);
    planned.unsupported = find_conflict(arena, &planned.bench);
    LIST_ADD(arena, &expansion->cases, planned);
    return 0;
}

static void remember_left_out(struct expansion *expansion, const struct setting *setting,
                              const struct bench_case *bench)
{
    struct arena *arena = expansion->arena;
    struct left_out *known = NULL;
    FOR_EACH (entry, expansion->left_out)
        if (string_is(entry->setting, setting->name))
            known = entry;
    if (!known)
        known = LIST_ADD(arena, &expansion->left_out, {.setting = setting->name});
    if (!workload_takes(workload_find(bench->workload), setting))
        strings_add_once(arena, &known->places, bench->workload);
    else if (case_traits(bench) & TRAIT_NATIVE)
        strings_add_once(arena, &known->places, bench->strategy);
    else
        strings_add_note(arena, &known->places, "%s %s", bench->runtime, bench->strategy);
}

void expansion_note_left_out(struct expansion *expansion)
{
    FOR_EACH (entry, expansion->left_out)
        strings_add_note(expansion->arena, &expansion->notes,
                         "%s is left out where it is irrelevant: %s", entry->setting,
                         strings_join(expansion->arena, entry->places, ", "));
}

static bool applies(const struct setting *setting, const struct bench_case *bench)
{
    return (setting->of_all || workload_takes(workload_find(bench->workload), setting)) &&
           (!setting->applies || setting->applies(bench, case_traits(bench)));
}

/* Tries each value of `setting` with every combination of the settings after it. The recursion is
 * as deep as the table of settings is long. */
static int combine(struct walk *walk, const struct setting *setting,
                   const struct bench_case *so_far)
{
    if (!setting->name)
        return add_case(walk, so_far);
    struct values axis = value_list(map_get(walk->axes, setting->name));
    struct value fallback = {0};
    if (!applies(setting, so_far)) {
        if (axis.count)
            remember_left_out(walk->expansion, setting, so_far);
        axis.count = 0;
    } else if (!axis.count) {
        fallback = setting_default(setting, so_far);
        axis = (struct values){.items = &fallback, .count = fallback.kind != VALUE_NULL};
    }
    if (!axis.count)
        return combine(walk, setting + 1, so_far);
    FOR_EACH (value, axis) {
        struct bench_case next = *so_far;
        record_add(walk->expansion->arena, &bench_case_type, &next, setting->name, *value);
        if (combine(walk, setting + 1, &next))
            return -1;
    }
    return 0;
}

int expansion_add(struct expansion *expansion, struct map axes, const char *label)
{
    return combine(&(struct walk){.expansion = expansion, .axes = axes, .label = label},
                   case_settings(), &(struct bench_case){0});
}
