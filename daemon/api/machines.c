/* /machines */

#include "store/machines.h"
#include "api/routes.h"
#include "formats/list_text.h"

int api_list_machines(struct call *call)
{
    return call_list(call, &machines_source, machines_text);
}

int api_show_machine(struct call *call)
{
    return call_show(call, machines_find, NULL);
}
