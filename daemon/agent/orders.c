#include "agent/orders.h"

#include "base/random.h"
#include "spec/settings.h"
#include "spec/spec.h"

#include <string.h>

static void localise_case(json_t *entry)
{
    if (json_get_text(entry, "unsupported"))
        return;
    struct error error = {0};
    json_t *names = json_pack("{s:b}", SPEC_ANY_NAME, true);
    json_t *plan = spec_plan(json_object_get(entry, "case"), names, &error);
    const json_t *own = json_array_get(json_object_get(plan, "cases"), 0);
    if (own)
        json_copy_member(entry, own, "case");
    if (!own)
        json_object_set_new(entry, "unsupported",
                            json_sprintf("this machine's benchd " PACKAGE_VERSION
                                         " is too old for the case; upgrade it. %s",
                                         error.detail));
    else if (json_get_text(own, "unsupported"))
        json_copy_member(entry, own, "unsupported");
    json_decref(plan);
    json_decref(names);
}

/* The id becomes the name of a file. */
static bool is_plain_id(const char *id)
{
    return strlen(id) == ID_LENGTH &&
           strspn(id, "0123456789abcdefghijklmnopqrstuvwxyz") == ID_LENGTH;
}

void orders_localise(json_t *orders)
{
    json_t *start = json_array();
    FOR_EACH_ITEM (claim, i, json_object_get(orders, "start")) {
        if (!is_plain_id(json_get_text_or(claim, "id", "")))
            continue;
        struct error ignored;
        json_t *nothing = json_object();
        json_object_update_missing_new(json_object_get(claim, "settings"),
                                       spec_job_settings(nothing, &ignored));
        json_decref(nothing);
        FOR_EACH_ITEM (entry, j, json_object_get(claim, "cases"))
            localise_case(entry);
        json_array_append(start, claim);
    }
    json_object_set_new(orders, "start", start);
}
