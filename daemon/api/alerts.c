/* /alerts */

#include "store/alerts.h"
#include "api/routes.h"
#include "formats/alert_text.h"

int api_list_alerts(struct call *call)
{
    return call_list(call, &alerts_source, alerts_text);
}
