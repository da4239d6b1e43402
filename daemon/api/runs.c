/* /runs */

#include "store/runs.h"
#include "api/routes.h"
#include "formats/job_text.h"
#include "formats/list_text.h"
#include "store/removal.h"

int api_list_runs(struct call *call)
{
    return call_list(call, &runs_source, runs_text);
}

int api_show_run(struct call *call)
{
    return call_show(call, runs_find, run_text);
}

int api_delete_run(struct call *call)
{
    return call_delete(call, removal_of_run);
}
