/* /runs */

#include "store/runs.h"
#include "api/routes.h"
#include "formats/job_text.h"
#include "formats/list_text.h"
#include "store/removal.h"

int api_list_runs(struct call *call)
{
    return 1U << call->format & FORMATS_USUAL ? call_list(call, &runs_source, runs_text)
                                              : api_download_runs(call);
}

int api_show_run(struct call *call)
{
    return call_show(call, runs_find, run_text);
}

int api_delete_run(struct call *call)
{
    return call_delete(call, removal_of_run);
}

int api_delete_runs(struct call *call)
{
    json_t *body = call_read_object(call, "ids");
    const json_t *ids = json_object_get(body, "ids");
    bool valid = json_array_size(ids);
    FOR_EACH_ITEM (id, i, ids)
        valid &= json_is_string(id);
    int result = -1;
    if (valid) {
        struct db *db = store_write(call->service->store);
        removal_of_runs(db, ids);
        result = store_end(db, &call->error);
        call->reply.status = 204;
    } else if (body) {
        error_at(&call->error, ERROR_INVALID, "ids", "ids must list the ids of runs.");
    }
    json_decref(body);
    return result;
}
