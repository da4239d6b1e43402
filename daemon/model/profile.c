#include "model/profile.h"

#include <string.h>

#define RECORD struct stack
PRIVATE_RECORD_TYPE(stack_type, NULL, NULL) = {FIELD(frames, REQUIRED), FIELD(samples, 0), {0}};
#undef RECORD

#define RECORD struct profile
RECORD_TYPE(profile_type, "ProfileSummary", "Of the sample that `profile` adds.") = {
    FIELD(samples, 0, "How often perf looked. It is 0 when no profile could be taken."),
    FIELD(has_kernel, 0, "The kernel's functions are in it."),
    FIELD(note, NULLABLE, "What it lacks, and what to install or set."),
    NESTED(stacks, FIELD_RECORDS, stack_type, IN_DOCUMENT | IN_MESSAGE),
    {0},
};
#undef RECORD

#define RECORD struct function_share
RECORD_TYPE(function_share_type, "Function", "A function of a profile.") = {
    FIELD(name, 0),
    FIELD(share, 0, "Of all samples, those in the function itself."),
    FIELD(total_share, 0, "The same, with the functions that it called."),
    FIELD(samples, 0),
    {0},
};
#undef RECORD

#define RECORD struct grown_function
RECORD_TYPE(grown_function_type, "GrownFunction",
            "A function that takes more time than before.") = {
    FIELD(name, 0),
    FIELD(from_ns, NULLABLE, "Its own processor time in one iteration of the base."),
    FIELD(to_ns, NULLABLE),
    FIELD(share, 0, "Of the growth of all the listed functions."),
    {0},
};

struct tally {
    const char *name;
    int64_t own;
    int64_t total;
    const struct stack *counted; /* a recursive function counts once for a stack */
};

static int largest_first(const void *left, const void *right)
{
    const struct function_share *a = left;
    const struct function_share *b = right;
    if (a->samples != b->samples)
        return a->samples < b->samples ? 1 : -1;
    if (a->total_share != b->total_share)
        return a->total_share < b->total_share ? 1 : -1;
    return strcmp(a->name, b->name);
}

struct function_shares profile_functions(struct arena *arena, const struct profile *profile)
{
    struct index by_name = {0};
    DEFINE_LIST(tallies, struct tally *) tallies = {0};
    double all = 0;
    FOR_EACH (stack, profile->stacks) {
        int64_t samples = stack->samples > 0 && stack->samples < INT32_MAX ? stack->samples : 0;
        all += (double)samples;
        for (char *rest = arena_strdup(arena, stack->frames); rest && samples;) {
            const char *name = strsep(&rest, ";");
            struct tally *tally = index_get(&by_name, name);
            if (!tally) {
                tally = *LIST_ADD(arena, &tallies, ARENA_NEW(arena, struct tally, 1));
                tally->name = name;
                index_set(arena, &by_name, name, tally);
            }
            tally->total += tally->counted == stack ? 0 : samples;
            tally->own += rest ? 0 : samples;
            tally->counted = stack;
        }
    }
    struct function_shares shares = {0};
    FOR_EACH (each, tallies) {
        const struct tally *tally = *each;
        LIST_ADD(arena, &shares,
                 {tally->name, (double)tally->own / all, (double)tally->total / all, tally->own});
    }
    LIST_SORT(&shares, largest_first);
    return shares;
}
