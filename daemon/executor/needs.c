#include "executor/needs.h"

#include "base/numbers.h"
#include "executor/fit.h"

#include <math.h>

static void reserve(json_t *by_target, const char *target, json_t *shelves)
{
    if (!json_object_get(by_target, target))
        json_object_set_new(by_target, target, json_object());
    json_t *reserved = json_object_get(by_target, target);
    const char *name;
    json_t *count;
    json_object_foreach (shelves, name, count)
        json_set_integer(reserved, name,
                         larger(json_integer_value(count), json_get_integer(reserved, name)));
}

static double footprint_of(json_t *by_target)
{
    double bytes = 0;
    const char *target, *name;
    json_t *shelves, *count;
    json_object_foreach (by_target, target, shelves) {
        json_object_foreach (shelves, name, count) {
            struct shelf shelf;
            shelf_from_name(name, &shelf);
            shelf.count = json_integer_value(count);
            bytes += (double)shelf_footprint(shelf);
        }
    }
    return bytes;
}

/* Raises `most_output` to what one iteration writes. */
static double memory_of(const json_t *settings, json_t *by_target, double *most_output)
{
    const char *target = json_get_text(settings, "target");
    if (!target)
        return NAN;
    struct dataset files;
    struct error unknown_corpus;
    double bytes = NAN;
    if (dataset_init(&files, settings, NULL, NULL, &unknown_corpus) == 0) {
        reserve(by_target, target, files.shelves);
        if (files.written)
            *most_output =
                fmax(*most_output, (double)files.bytes * json_get_number(settings, "passes"));
        bytes =
            (double)fit_buffer_bytes(settings, &files) +
            (json_text_is(settings, "cache", "warm") && !files.written ? (double)files.bytes : 0);
    }
    dataset_fini(&files);
    return bytes;
}

json_t *needs_of(const json_t *plan)
{
    static const char *const shown[] = {"name", "label", "case", "unsupported"};
    json_t *by_target = json_object();
    json_t *cases = json_array();
    double most_memory = NAN;
    double most_output = 0;
    FOR_EACH_ITEM (entry, i, json_object_get(plan, "cases")) {
        json_t *item = json_object();
        for (size_t j = 0; j < COUNT_OF(shown); j++)
            json_copy_member(item, entry, shown[j]);
        double memory = json_get_text(entry, "unsupported")
                            ? NAN
                            : memory_of(json_object_get(entry, "case"), by_target, &most_output);
        json_set_figure(item, "memory_bytes", memory);
        most_memory = fmax(most_memory, memory);
        json_array_append_new(cases, item);
    }
    json_t *needs = json_pack(
        "{s:I, s:o, s:O, s:o, s:o}", "case_count", (json_int_t)json_array_size(cases), "cases",
        cases, "notes", json_object_get(plan, "notes"), "memory_bytes", json_figure(most_memory),
        "disk_bytes", json_figure(footprint_of(by_target) + most_output));
    json_decref(by_target);
    return needs;
}
