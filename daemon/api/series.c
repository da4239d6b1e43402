/* /series */

#include "store/series.h"
#include "api/routes.h"
#include "base/units.h"
#include "formats/list_text.h"
#include "store/history.h"

enum { MIN_POINTS = 4, USUAL_POINTS = 1000, MAX_POINTS = 100000 };

int api_list_series(struct call *call)
{
    return call_list(call, &series_source, series_list_text);
}

static int read_request(struct call *call, struct points_request *request)
{
    *request = (struct points_request){call_read_metric(call), 0, INT64_MAX, USUAL_POINTS};
    const char *most = call_parameter(call, "points");
    if (most && (units_parse_integer(most, &request->most) || request->most < MIN_POINTS ||
                 request->most > MAX_POINTS))
        return error_at(&call->error, ERROR_MALFORMED, "points",
                        "points must be a whole number from %d to %d.", MIN_POINTS, MAX_POINTS);
    return !request->metric || call_read_time(call, "from", &request->from_ms) ||
                   call_read_time(call, "to", &request->to_ms)
               ? -1
               : 0;
}

int api_show_series(struct call *call)
{
    struct points_request request;
    if (read_request(call, &request))
        return -1;
    struct db *db = store_read(call->service->store);
    json_t *series = store_end_with(db, history_find(db, call->id, &request), &call->error);
    return series ? call_reply(call, series, series_text) : -1;
}
