/* The rules for work that runs at the same time: cases alongside each other, and machines together.
 */
#include "runtimes/runtime.h"
#include "spec/expand.h"

static int check_companion(struct arena *arena, struct planned_cases cases,
                           const struct planned_case *planned, struct error *error)
{
    const char *label = planned->bench.alongside;
    struct strings others = {0};
    const struct planned_case *found = NULL;
    size_t count = 0;
    FOR_EACH (other, cases) {
        if (!other->label || string_is(other->label, planned->label))
            continue;
        strings_add_once(arena, &others, other->label);
        found = string_is(other->label, label) ? other : found;
        count += string_is(other->label, label);
    }
    if (!found)
        return suggest_error(error, ERROR_INVALID, "alongside", label,
                             "the label of another entry of \"cases\"", others);
    if (count > 1)
        return error_at(error, ERROR_INVALID, "alongside",
                        "%zu cases have the label \"%s\", and alongside needs one; take the lists "
                        "out of its entry.",
                        count, label);
    if (!(case_traits(&found->bench) & TRAIT_NATIVE))
        return error_at(error, ERROR_INVALID, "alongside",
                        "Only a native case can run alongside another, and \"%s\" is not.", label);
    return 0;
}

int check_alongside(struct planned_cases cases, struct error *error)
{
    FOR_EACH (planned, cases) {
        LOCAL_ARENA(scratch);
        if (!planned->bench.alongside)
            continue;
        if (check_companion(&scratch, cases, planned, error))
            return -1;
        if (cases_alongside(&scratch, cases, (size_t)(planned - cases.items)).count ==
            MAX_CASES_AT_ONCE)
            return error_at(error, ERROR_INVALID, "alongside",
                            "At most %d cases can run alongside each other.", MAX_CASES_AT_ONCE);
    }
    return 0;
}

int check_together(const struct job_settings *settings, struct planned_cases cases,
                   struct error *error)
{
    if (!settings->together)
        return 0;
    if (!settings->machines.count && !settings->machines_word)
        return error_at(error, ERROR_INVALID, "together",
                        "together needs \"machines\": a list of names, or \"all\".");
    if (settings->one_at_a_time)
        return error_at(error, ERROR_INVALID, "together",
                        "together and one_at_a_time are opposites; give only one of them.");
    if (settings->samples_word || settings->samples > SPEC_MAX_GROUP_SAMPLES)
        return error_at(error, ERROR_INVALID, "samples",
                        "With together, samples must be a number of at most %d.",
                        SPEC_MAX_GROUP_SAMPLES);
    FOR_EACH (planned, cases)
        if (planned->bench.steady_state)
            return error_at(error, ERROR_INVALID, "steady_state",
                            "Each machine would reach steady_state at its own time, so it cannot "
                            "go with together; give a warmup that is long enough.");
    return 0;
}
