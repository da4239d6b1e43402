/* The body of POST /jobs, which is a spec, or with from=fio a job of fio's. */

#include "api/routes.h"
#include "base/encoding.h"
#include "imports/fio_jobs/translate.h"
#include "store/tables.h"

#include <math.h>

/* Machines may have devices of different sizes under one name, and the job must fit them all. */
static int find_target(struct call *call, struct fio_target *target)
{
    const char *name = call_filled_parameter(call, "target");
    *target = (struct fio_target){.name = name ? name : "default"};
    struct db *db = call_begin_read(call);
    struct machines machines = machines_roster(db);
    double least = NAN;
    FOR_EACH (brief, machines) {
        const struct machine *machine =
            strings_has(brief->offers.targets, target->name) ? machines_find(db, brief->id) : NULL;
        if (!machine)
            continue;
        struct value disk =
            map_get(value_map(map_get(machine->description, "targets")), target->name);
        least = fmin(least, value_number(map_get(value_map(disk), "device_bytes")));
    }
    target->device_bytes = least > 0 && least < (double)INT64_MAX ? (int64_t)least : 0;
    return call_commit(call);
}

/* A fio job has no place for these settings, so they come as parameters. */
static struct map read_settings(struct call *call)
{
    struct map settings = {0};
    struct strings names = strings_from_words(call->arena, FIO_PARAMETERS);
    FOR_EACH (name, names)
        if (call_filled_parameter(call, *name))
            map_set(call->arena, &settings, *name,
                    value_of_text(call_filled_parameter(call, *name)));
    struct strings given = call_read_list(call, "machines");
    struct values machines = {0};
    FOR_EACH (machine, given)
        LIST_ADD(call->arena, &machines, value_of_text(*machine));
    if (machines.count > 1)
        map_set(call->arena, &settings, "machines", value_of_list(machines));
    if (call_meta(call).count)
        map_set(call->arena, &settings, "meta", value_of_map(call_meta(call)));
    return settings;
}

int api_read_spec(struct call *call, struct submitted_spec *submitted)
{
    *submitted = (struct submitted_spec){.from = call_filled_parameter(call, "from")};
    struct map settings = read_settings(call);
    if (!submitted->from && settings.count)
        return error_at(&call->error, ERROR_INVALID, settings.items[0].name,
                        "%s is a parameter only with from=fio; a spec has it in its body.",
                        settings.items[0].name);
    if (!submitted->from)
        return call_read_map(call, NULL, &submitted->spec);
    LOCAL_TEXT(text);
    struct fio_target target;
    if (call_check_word(call, "from", submitted->from, "a tool whose jobs benchd runs",
                        strings_from_words(call->arena, "fio")) ||
        encoding_add_utf8(&text, call->request->body, call->request->body_length, "The job",
                          &call->error) ||
        find_target(call, &target) ||
        fio_translate(call->arena, text_get(&text), target, &submitted->spec, &submitted->notes,
                      &call->error))
        return -1;
    map_update(call->arena, &submitted->spec, settings);
    return 0;
}
