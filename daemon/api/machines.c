/* /machines */

#include "store/machines.h"
#include "api/routes.h"
#include "formats/list_text.h"
#include "hub/join_request.h"
#include "spec/value.h"

int api_list_machines(struct call *call)
{
    return call_list(call, &machines_source, machines_text);
}

int api_show_machine(struct call *call)
{
    return call_show(call, machines_find, NULL);
}

static json_t *read_changes(struct call *call)
{
    static const struct setting flag = {.type = TYPE_BOOLEAN};
    json_t *request = call_read_object(call, "name drained retired");
    json_t *changes = request ? json_object() : NULL;
    const char *key;
    json_t *input;
    json_object_foreach (request, key, input) {
        json_t *value = string_is(key, "name") ? join_request_parse_name(input, &call->error)
                                               : value_parse(&flag, input, key, NULL, &call->error);
        if (json_object_set_new(changes, key, value)) {
            json_decref(changes);
            changes = NULL;
        }
    }
    json_decref(request);
    return changes;
}

int api_change_machine(struct call *call)
{
    json_t *changes = read_changes(call);
    if (!changes)
        return -1;
    struct db *db = store_write(call->service->store);
    machines_update(db, call->id, changes);
    json_t *machine = store_end_with(
        db, machines_find(db, json_get_text_or(changes, "name", call->id)), &call->error);
    json_decref(changes);
    return machine ? call_reply(call, machine, NULL) : -1;
}
