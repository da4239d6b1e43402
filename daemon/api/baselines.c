/* /baselines */

#include "store/baselines.h"
#include "api/routes.h"
#include "formats/list_text.h"

#include <string.h>

enum { LONGEST_NAME = 200 };

int api_list_baselines(struct call *call)
{
    return call_list(call, &baselines_source, baselines_text);
}

int api_show_baseline(struct call *call)
{
    return call_show(call, baselines_find, NULL);
}

int api_delete_baseline(struct call *call)
{
    return call_delete(call, baselines_delete);
}

int api_pin_baseline(struct call *call)
{
    if (strlen(call->id) > LONGEST_NAME)
        return error_set(&call->error, ERROR_INVALID, "A baseline's name has at most %d bytes.",
                         LONGEST_NAME);
    json_t *body = call_read_body(call);
    const char *job = json_object_size(body) == 1 ? json_get_text(body, "job") : NULL;
    json_t *baseline = NULL;
    if (job) {
        struct db *db = store_write(call->service->store);
        baselines_pin(db, call->id, job);
        baseline = store_end_with(db, baselines_find(db, call->id), &call->error);
    } else if (body) {
        error_at(&call->error, ERROR_INVALID, "job", "The body must be {\"job\": ID}.");
    }
    json_decref(body);
    return baseline ? call_reply(call, baseline, NULL) : -1;
}
