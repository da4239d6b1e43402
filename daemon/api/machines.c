/* /machines */

#include "api/routes.h"
#include "hub/lifecycle.h"
#include "spec/settings.h"

int api_show_machine(struct call *call)
{
    return call_show(call, machines_find(call_begin_read(call), call->id));
}

int api_change_machine(struct call *call)
{
    struct map body;
    struct machine_change change = {0};
    if (call_read_map(call, "name drained retired", &body))
        return -1;
    FOR_EACH (member, body) {
        static const struct setting flag = {.type = TYPE_BOOLEAN};
        const char *key = member->name;
        struct value parsed;
        if (string_is(key, "name")) {
            if (!(change.name = joining_parse_name(call->arena, member->value, &call->error)))
                return -1;
            continue;
        }
        if (setting_parse(call->arena, &flag, member->value, key, NULL, &parsed, &call->error))
            return -1;
        enum answer *answer = string_is(key, "drained") ? &change.drained : &change.retired;
        *answer = parsed.flag ? ANSWER_YES : ANSWER_NO;
    }
    joining_change(call_begin_write(call), call->id, change);
    return call_show(call, machines_find(call->db, change.name ? change.name : call->id));
}
