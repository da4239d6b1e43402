/* /health and /access, which need no token. */

#include "api/routes.h"

int api_show_health(struct call *call)
{
    return call_reply(call, json_pack("{s:s, s:s}", "status", "ok", "version", PACKAGE_VERSION),
                      NULL);
}

int api_show_access(struct call *call)
{
    json_t *roles = json_array();
    for (enum role role = ROLE_READ; role <= ROLE_AGENT; role++)
        if (call->roles & 1U << role)
            json_array_append_new(roles, json_string(role_name(role)));
    return call_reply(
        call, json_pack("{s:b, s:o}", "tokens", !(call->roles & 1U << ROLE_ANYONE), "roles", roles),
        NULL);
}
