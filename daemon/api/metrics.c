/* /metrics */
#include "api/routes.h"
#include "formats/prometheus.h"
#include "store/gauges.h"

int api_show_metrics(struct call *call)
{
    struct db *db = store_read(call->service->store);
    json_t *gauges = store_end_with(db, gauges_read(db), &call->error);
    if (!gauges)
        return -1;
    call_reply(call, gauges, prometheus_write);
    call->reply.content_type = PROMETHEUS_TYPE;
    return 0;
}
