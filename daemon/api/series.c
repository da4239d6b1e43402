/* /series */

#include "store/series.h"
#include "api/routes.h"
#include "formats/list_text.h"

int api_list_series(struct call *call)
{
    return call_list(call, &series_source, series_list_text);
}

int api_show_series(struct call *call)
{
    return call_show(call, series_find, series_text);
}
