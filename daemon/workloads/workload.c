#include "workloads/workload.h"

#include "base/numbers.h"
#include "base/units.h"

#include <inttypes.h>
#include <string.h>

#define WORKLOAD(name) extern const struct workload_type name##_workload_type;
#include "workloads/list.def"
#undef WORKLOAD

const struct workload_type *const workloads[] = {
#define WORKLOAD(name) &name##_workload_type,
#include "workloads/list.def"
    NULL,
};

const struct workload_type *workload_find(const char *name)
{
    const struct workload_type *const *workload = workloads;
    while (*workload && !string_is((*workload)->name, name))
        workload++;
    return *workload;
}

const struct workload_type *workload_with(enum trait trait)
{
    const struct workload_type *const *workload = workloads;
    while (*workload && !((*workload)->traits & trait))
        workload++;
    return *workload;
}

struct strings workload_names(struct arena *arena)
{
    struct strings names = {0};
    for (const struct workload_type *const *workload = workloads; *workload; workload++)
        LIST_ADD(arena, &names, (*workload)->name);
    return names;
}

/* Among words that are separated by spaces; -1 when it is not there. */
static int position_of_word(const char *words, const char *word)
{
    for (int position = 0; word && words && *words; position++) {
        size_t length = strcspn(words, " ");
        if (length == strlen(word) && strncmp(words, word, length) == 0)
            return position;
        words += length + (words[length] == ' ');
    }
    return -1;
}

bool workload_takes(const struct workload_type *workload, const struct setting *setting)
{
    for (const struct setting *own = workload->own_settings; own && own->name; own++)
        if (string_is(own->name, setting->name))
            return true;
    return setting->of_all || position_of_word(workload->shared_settings, setting->name) >= 0;
}

void workload_read_settings(const struct setting *own_settings, const struct bench_case *bench,
                            void *own)
{
    for (const struct setting *setting = own_settings; setting->name; setting++) {
        const struct value *given = map_find(bench->settings, setting->name);
        struct value value = given ? *given : setting->fallback;
        void *field = (char *)own + setting->offset;
        if (setting->type == TYPE_CHOICE)
            *(int *)field = (int)larger(0, position_of_word(setting->words, value_text(value)));
        else if (value.kind == VALUE_FLAG && setting->type == TYPE_BOOLEAN)
            *(bool *)field = value.flag;
        else if (value.kind == VALUE_TEXT && setting->type == TYPE_DURATION)
            units_parse_duration(value.text, field);
        else if (value.kind == VALUE_INTEGER && setting->type != TYPE_BOOLEAN)
            *(int64_t *)field = value.integer;
    }
}

int workload_check_count(const struct sample *sample, const char *name, int64_t reported,
                         int64_t expected, struct error *error)
{
    expected = saturating_product(expected, sample->iterations);
    if (reported == expected)
        return 0;
    return error_set(error, ERROR_SYSTEM,
                     "verification failed: expected %" PRId64 " %s, but got %" PRId64, expected,
                     name, reported == NONE ? 0 : reported);
}

int workload_check_passes(const struct bench_case *bench, struct file_totals files,
                          const struct sample *sample, struct error *error)
{
    if (workload_check_count(sample, "bytes", sample->bytes, files.bytes * bench->passes, error))
        return -1;
    return workload_check_count(sample, "operations", sample->operations,
                                files.count * bench->passes, error);
}
