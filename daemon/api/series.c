/* /series */

#include "store/series.h"
#include "api/routes.h"
#include "formats/list_text.h"
#include "store/history.h"

int api_list_series(struct call *call)
{
    return call_list(call, &series_source, series_list_text);
}

int api_show_series(struct call *call)
{
    const char *metric = call_read_metric(call);
    if (!metric)
        return -1;
    struct db *db = store_read(call->service->store);
    json_t *series = store_end_with(db, history_find(db, call->id, metric), &call->error);
    return series ? call_reply(call, series, series_text) : -1;
}
