/* /changes */

#include "store/changes.h"
#include "api/routes.h"
#include "formats/list_text.h"

int api_list_changes(struct call *call)
{
    return call_list(call, &changes_source, changes_text);
}

int api_show_change(struct call *call)
{
    return call_show(call, changes_find, NULL);
}

int api_acknowledge_change(struct call *call)
{
    struct db *db = store_write(call->service->store);
    changes_acknowledge(db, call->id);
    json_t *change = store_end_with(db, changes_find(db, call->id), &call->error);
    return change ? call_reply(call, change, NULL) : -1;
}
