/* /health */

#include "api/routes.h"

int api_show_health(struct call *call)
{
    return call_reply(call, json_pack("{s:s, s:s}", "status", "ok", "version", PACKAGE_VERSION),
                      NULL);
}
