/* What an agent makes of its hub's orders. */

#include "agent/agent.h"
#include "base/random.h"
#include "spec/spec.h"

static void localise_case(struct arena *arena, struct planned_case *planned)
{
    if (planned->unsupported)
        return;
    struct error error = {0};
    struct plan own;
    if (spec_plan(arena, planned->bench.settings, NULL, &own, &error)) {
        planned->unsupported = arena_printf(arena,
                                            "this machine's benchd " PACKAGE_VERSION
                                            " is too old for the case; upgrade it. %s",
                                            error.detail);
        return;
    }
    planned->bench = own.cases.items[0].bench;
    planned->unsupported = own.cases.items[0].unsupported;
}

static void add_default_settings(struct arena *arena, struct job_settings *settings)
{
    struct error ignored;
    struct job_settings defaults;
    spec_job_settings(arena, (struct map){0}, &defaults, &ignored);
    map_update(arena, &defaults.settings, settings->settings);
    record_from_map(arena, &job_settings_type, settings, defaults.settings);
}

void orders_localise(struct arena *arena, struct orders *orders)
{
    struct assignments start = {0};
    FOR_EACH (assignment, orders->start) {
        if (!id_is_valid(assignment->attempt.id)) /* it becomes the name of a file */
            continue;
        add_default_settings(arena, &assignment->settings);
        FOR_EACH (planned, assignment->cases)
            localise_case(arena, planned);
        LIST_ADD(arena, &start, *assignment);
    }
    orders->start = start;
}
