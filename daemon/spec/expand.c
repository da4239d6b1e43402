#include "spec/expand.h"

#include "base/numbers.h"
#include "base/units.h"
#include "runtimes/runtime.h"
#include "spec/spec.h"

#include <inttypes.h>
#include <string.h>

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
    int64_t one_set = case_file_totals(bench).bytes;
    if (total_size && !one_set)
        return error_at(expansion->error, ERROR_INVALID, "total_size",
                        "Empty files never add up to a total_size; use \"copies\".");
    if (total_size) {
        bench->copies = divide_up(total_size, one_set);
        map_set(arena, &bench->settings, "copies", value_of_integer(bench->copies));
    }
    if (total_size && total_size % one_set)
        strings_add_note(
            arena, &expansion->notes, "total_size %s is rounded up to %" PRId64 " times %s",
            units_size_exact(total_size).text, bench->copies, units_size_exact(one_set).text);
    return check_files(bench, total_size, expansion->error);
}

static struct conflict find_conflict(struct arena *arena, const struct bench_case *bench)
{
    const struct workload_type *workload = workload_find(bench->workload);
    if (!case_strategy(bench)) {
        struct strings offered = strategy_names(arena, case_runtime(bench), workload);
        if (!offered.count)
            return (struct conflict){"runtime",
                                     arena_printf(arena, "the %s runtime has no workload %s",
                                                  bench->runtime, bench->workload)};
        return (struct conflict){
            "strategy", arena_printf(arena, "the %s runtime has no strategy %s for %s; it has %s",
                                     bench->runtime, bench->strategy, bench->workload,
                                     strings_join(arena, offered, ", "))};
    }
    unsigned traits = case_traits(bench);
    if (bench->access == ACCESS_RANDOM && !(traits & TRAIT_NATIVE))
        return (struct conflict){"access", "random access is native only"};
    struct conflict conflict =
        workload->find_conflict ? workload->find_conflict(bench, traits) : (struct conflict){0};
    if (conflict.reason)
        return conflict;
    if (bench->huge_pages && case_largest_buffer(bench) < 128 * KIB)
        return (struct conflict){"huge_pages", "huge_pages needs a buffer of 128 KiB or more"};
    if (bench->chunk_word == CHUNK_AUTO && bench->buffer == BUFFER_REUSE)
        return (struct conflict){
            "chunk_size",
            "the whole-file call brings its own buffer, so it cannot reuse one; set chunk_size "
            "to \"whole\" or a size"};
    if (traits & TRAIT_OWN_CHUNKS && bench->buffer == BUFFER_REUSE)
        return (struct conflict){"buffer", "this strategy's calls bring their own buffers, so they "
                                           "cannot reuse one; use buffer \"free\""};
    if (bench->cache == CACHE_DIRECT && traits & TRAIT_MAPS_FILES)
        return (struct conflict){
            "cache", "a mapping always goes through the page cache, so mmap cannot honour cache "
                     "\"direct\"; use \"cold\", or another strategy"};
    if (bench->cache == CACHE_DIRECT && traits & TRAIT_RUNS_CODE)
        return (struct conflict){"cache",
                                 "only the command itself can bypass the page cache; use \"cold\""};
    if (bench->cache == CACHE_DIRECT && (!(traits & TRAIT_NATIVE) || !bench->buffer))
        return (struct conflict){
            "cache", "only native reads and writes align their buffers for cache \"direct\"; use "
                     "\"cold\""};
    return (struct conflict){0};
}

static const char *longest_list(const struct expansion *expansion)
{
    const struct map_entry *longest = NULL;
    FOR_EACH (axis, expansion->axes)
        if (!longest || axis->value.list.count > longest->value.list.count)
            longest = axis;
    return longest && !map_get(expansion->spec, "cases").kind ? longest->name : "cases";
}

static int add_case(struct expansion *expansion, const struct bench_case *combination)
{
    struct arena *arena = expansion->arena;
    if (++expansion->combinations > SPEC_MAX_CASES)
        return error_at(expansion->error, ERROR_INVALID, longest_list(expansion),
                        "The lists multiply to more than %d cases; shorten them, or split the job.",
                        SPEC_MAX_CASES);
    expansion->sizes += combination->file_sizes.count;
    if (expansion->sizes > SPEC_MAX_SIZES_IN_ALL)
        return error_at(expansion->error, ERROR_INVALID, "file_sizes",
                        "The cases list more than %d sizes together; use copies, or split the job.",
                        SPEC_MAX_SIZES_IN_ALL);
    struct planned_case planned = {.label = expansion->label};
    if (complete_case(expansion, combination, &planned.bench))
        return -1;

    struct text text = {0};
    text_add_value(&text, value_of_map(planned.bench.settings), true);
    const char *key = arena_take_text(arena, &text);
    if (index_get(&expansion->seen, key))
        return 0;
    index_set(arena, &expansion->seen, key, key);
    struct conflict conflict = find_conflict(arena, &planned.bench);
    planned.unsupported = conflict.reason;
    planned.unsupported_field = conflict.setting;
    LIST_ADD(arena, &expansion->cases, planned);
    return 0;
}

/* The name's entry, which is made and zeroed when it is missing. */
static void *entry_of(struct arena *arena, struct index *index, const char *name, size_t size)
{
    if (!index_get(index, name))
        index_set(arena, index, name, arena_alloc(arena, 1, size));
    return index_get(index, name);
}

static void remember_left_out(struct expansion *expansion, const struct setting *setting,
                              const struct bench_case *bench)
{
    struct arena *arena = expansion->arena;
    strings_add_once(arena, &expansion->left_out, setting->name);
    struct strings *places = entry_of(arena, &expansion->places, setting->name, sizeof *places);
    if (!workload_takes(workload_find(bench->workload), setting))
        strings_add_once(arena, places, bench->workload);
    else if (case_traits(bench) & TRAIT_NATIVE)
        strings_add_once(arena, places, bench->strategy);
    else
        strings_add_note(arena, places, "%s %s", bench->runtime, bench->strategy);
}

/* Tries each value of `setting` with every combination of the settings after it. The recursion is
 * as deep as the table of settings is long. */
static int combine(struct expansion *expansion, const struct setting *setting,
                   const struct bench_case *so_far)
{
    if (!setting->name)
        return add_case(expansion, so_far);
    struct values axis = value_list(map_get(expansion->axes, setting->name));
    struct value fallback = {0};
    bool taken = setting->of_all || workload_takes(workload_find(so_far->workload), setting);
    if (!taken || (setting->applies && !setting->applies(so_far, case_traits(so_far)))) {
        if (axis.count)
            remember_left_out(expansion, setting, so_far);
        axis.count = 0;
    } else if (!axis.count && setting->follows_runtime) {
        fallback = map_get(expansion->runtime_kinds, so_far->runtime);
        axis = (struct values){.items = &fallback, .count = fallback.kind != VALUE_NULL};
    } else if (!axis.count && !setting->optional) {
        fallback = setting_default(setting, so_far, case_traits(so_far) | expansion->shared_traits);
        axis = (struct values){.items = &fallback, .count = fallback.kind != VALUE_NULL};
    }
    if (!axis.count)
        return combine(expansion, setting + 1, so_far);
    FOR_EACH (value, axis) {
        struct bench_case next = *so_far;
        record_add(expansion->arena, &bench_case_type, &next, setting->name, *value);
        if (combine(expansion, setting + 1, &next))
            return -1;
    }
    return 0;
}

/* A load has other defaults. Where only some cases of an entry are loads, the others get those too,
 * so that a list of values changes nothing but its own setting. */
static int combine_entry(struct expansion *expansion)
{
    expansion->seen = (struct index){0};
    expansion->shared_traits = 0;
    struct expansion before = *expansion;
    if (combine(expansion, case_settings(), &(struct bench_case){0}))
        return -1;
    for (size_t i = before.cases.count; i < expansion->cases.count; i++)
        expansion->shared_traits |= case_traits(&expansion->cases.items[i].bench) & TRAIT_LOAD;
    if (!expansion->shared_traits)
        return 0;
    expansion->cases.count = before.cases.count;
    expansion->combinations = before.combinations;
    expansion->sizes = before.sizes;
    expansion->seen = before.seen;
    return combine(expansion, case_settings(), &(struct bench_case){0});
}

int expansion_add(struct expansion *expansion, struct map axes, const char *label)
{
    expansion->axes = axes;
    expansion->label = label;
    if (combine_entry(expansion))
        return spec_locate_field(expansion->spec, expansion->entries, expansion->error);
    expansion->entries++;
    return 0;
}

static void add_setting(struct text *out, const struct setting *setting,
                        const struct bench_case *bench)
{
    text_add_item(out, " ", "");
    if (setting->type != TYPE_SIZE_SET && setting->type != TYPE_REVISION &&
        setting->type != TYPE_VARIABLES)
        text_addf(out, "%s=", setting->name);
    setting_format(out, setting, map_get(bench->settings, setting->name));
}

static void add_own_names(struct arena *arena, struct planned_case *planned)
{
    const struct bench_case *bench = &planned->bench;
    struct map special = {0};
    struct text key = {0};
    struct text name = {0};
    struct text work = {0};
    text_add(&work, bench->workload);
    text_add(&name, bench->workload);
    if (!(case_traits(bench) & TRAIT_RUNS_CODE))
        text_addf(&name, " %s", bench->strategy);
    for (const struct setting *setting = case_settings(); setting->name; setting++) {
        if (setting_is_default(setting, bench) || setting->type == TYPE_REVISION)
            continue;
        map_set(arena, &special, setting->name, map_get(bench->settings, setting->name));
        if (!setting->leads_name && !setting->follows_runtime)
            add_setting(&name, setting, bench);
        if (!setting->leads_name && setting->defines_work)
            add_setting(&work, setting, bench);
    }
    text_add_value(&key, value_of_map(special), true);
    planned->series_key = arena_take_text(arena, &key);
    planned->name = arena_take_text(arena, &name);
    planned->work = arena_take_text(arena, &work);
}

/* A label may stand for other work in the next job, which must then start another series. */
static void add_companions_to_keys(struct arena *arena, struct planned_cases cases)
{
    const char **own_keys = ARENA_NEW(arena, const char *, cases.count);
    FOR_EACH (planned, cases)
        own_keys[planned - cases.items] = planned->series_key;
    FOR_EACH (planned, cases) {
        if (!planned->bench.alongside)
            continue;
        struct integers companions = cases_alongside(arena, cases, (size_t)(planned - cases.items));
        for (size_t i = 0; i < companions.count; i++)
            case_extend_series_key(arena, planned, short_printf("alongside_%zu", i).text,
                                   own_keys[companions.items[i]]);
    }
}

/* The values of one setting among the cases with one label. Two are enough to show that they
 * differ. */
struct seen_values {
    struct values all;
    struct values asked; /* not the default of their case */
};

static void count_in(struct arena *arena, struct values *values, struct value value)
{
    if (values->count < 2 && !values_has(*values, value))
        LIST_ADD(arena, values, value);
}

/* A setting tells a case apart when another case with its label has another value, and at least one
 * of the two values was asked for. */
static void add_to_titles(struct arena *arena, const struct setting *setting,
                          struct planned_cases cases, struct text *titles)
{
    struct index by_label = {0};
    FOR_EACH (planned, cases) {
        const char *label = planned->label ? planned->label : "";
        const struct value *value = map_find(planned->bench.settings, setting->name);
        struct seen_values *seen = entry_of(arena, &by_label, label, sizeof *seen);
        if (value || setting->optional)
            count_in(arena, &seen->all, value ? *value : setting->fallback);
        if (value && !setting_is_default(setting, &planned->bench))
            count_in(arena, &seen->asked, *value);
    }
    FOR_EACH (planned, cases) {
        const struct seen_values *seen = index_get(&by_label, planned->label ? planned->label : "");
        const struct value *value = map_find(planned->bench.settings, setting->name);
        struct text *title = &titles[planned - cases.items];
        bool asked = setting->leads_name || !setting_is_default(setting, &planned->bench);
        struct values rivals = asked ? seen->all : seen->asked;
        bool apart = value && rivals.count > values_has(rivals, *value);
        /* A revision says what a strategy says of other cases. */
        bool leads = planned->bench.revision ? setting->type == TYPE_REVISION : setting->leads_name;
        if (leads && value && (apart || !planned->label)) {
            text_add_item(title, ": ", "");
            setting_format(title, setting, *value);
        } else if (apart && !setting->leads_name)
            add_setting(title, setting, &planned->bench);
    }
}

void expansion_finish(struct expansion *expansion)
{
    struct arena *arena = expansion->arena;
    FOR_EACH (name, expansion->left_out) {
        const struct strings *places = index_get(&expansion->places, *name);
        strings_add_note(arena, &expansion->notes, "%s is left out where it is irrelevant: %s",
                         *name, strings_join_some(arena, *places, ", ", A_FEW_NAMES));
    }
    struct planned_cases cases = expansion->cases;
    struct text *titles = ARENA_NEW(arena, struct text, cases.count);
    FOR_EACH (planned, cases) {
        add_own_names(arena, planned);
        text_add(&titles[planned - cases.items], planned->label);
    }
    add_companions_to_keys(arena, cases);
    add_to_titles(arena, setting_find("strategy"), cases, titles);
    for (const struct setting *setting = case_settings(); setting->name; setting++)
        if (!setting->leads_name && !setting->defines_work && !setting->follows_runtime)
            add_to_titles(arena, setting, cases, titles);
    FOR_EACH (planned, cases)
        planned->title = arena_take_text(arena, &titles[planned - cases.items]);
}
