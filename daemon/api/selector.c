#include "api/selector.h"

#include "store/selection.h"

#include <string.h>

int selector_read(struct call *call, const char *parameter, const char *text,
                  struct selector *selector)
{
    const char *colon = text ? strchr(text, ':') : NULL;
    if (!colon || !colon[1])
        return error_at(&call->error, ERROR_MALFORMED, parameter,
                        "%s must be run:ID, job:ID, machine:NAME, platform:TAG or baseline:NAME.",
                        parameter);
    *selector = (struct selector){xasprintf("%.*s", (int)(colon - text), text), colon + 1};
    return call_check_word(call, parameter, selector->kind, "a thing to compare", SELECTION_KINDS);
}
