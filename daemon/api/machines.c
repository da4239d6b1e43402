/* /machines */

#include "api/routes.h"
#include "hub/lifecycle.h"
#include "spec/settings.h"

int api_show_machine(struct call *call)
{
    return call_show(call, machines_find(call_begin_read(call), call->id));
}

static int read_member(struct call *call, const struct map_entry *member,
                       struct machine_change *change)
{
    static const struct setting flag = {.type = TYPE_BOOLEAN};
    if (string_is(member->name, "name")) {
        change->name = joining_parse_name(call->arena, member->value, &call->error);
        return change->name ? 0 : -1;
    }
    struct value parsed;
    if (setting_parse(call->arena, &flag, member->value, member->name, NULL, &parsed, &call->error))
        return -1;
    enum answer *answer = string_is(member->name, "drained") ? &change->drained : &change->retired;
    *answer = parsed.flag ? ANSWER_YES : ANSWER_NO;
    return 0;
}

int api_change_machine(struct call *call)
{
    struct map body;
    struct machine_change change = {0};
    if (call_read_map(call, "name drained retired", &body))
        return -1;
    FOR_EACH (member, body)
        if (read_member(call, member, &change))
            return -1;
    joining_change(call_begin_write(call), call->id, change);
    return call_show(call, machines_find(call->db, change.name ? change.name : call->id));
}
