#include "analysis/growth.h"

#include "base/units.h"
#include "model/metric.h"

#include <math.h>

/* In standard errors. Hundreds of functions are looked at, so the usual 2 would list chance. */
#define CLEAR 3.0
/* Of the whole time. */
#define SMALLEST_GROWTH 0.005

enum { MOST_LISTED = 20, MOST_IN_A_SENTENCE = 3 };

/* The speed of the machine differs from one profiled sample to the next, so a profile gives only
 * shares. They are of the time of the timed samples, which were interleaved. */
static struct numbers profiled_times(struct arena *arena, const struct run *run)
{
    struct numbers times = metric_samples(arena, metric_find(arena, "cpu"), run);
    if (run->profile->has_kernel)
        return times;
    /* The kernel splits the time by its ticks, which is right only in a sum. */
    struct numbers user = metric_samples(arena, metric_find(arena, "counter:user_cpu_ns"), run);
    double share = stats_summarise(user).mean / stats_summarise(times).mean;
    struct numbers scaled = {0};
    FOR_EACH (time, times)
        LIST_ADD(arena, &scaled, *time * (share > 0 ? share : 1));
    return scaled;
}

static int largest_first(const void *left, const void *right)
{
    double a = ((const struct grown_function *)left)->share;
    double b = ((const struct grown_function *)right)->share;
    return (a < b) - (a > b);
}

static bool has_profile(const struct run *run)
{
    return run->profile && run->profile->samples > 0;
}

struct grown_functions growth_of(struct arena *arena, const struct run *base,
                                 const struct run *other)
{
    if (!has_profile(base) || !has_profile(other))
        return (struct grown_functions){0};
    /* A tool that prints results runs for as long as it likes, so only its shares can be compared.
     */
    struct numbers before = base->result ? (struct numbers){0} : profiled_times(arena, base);
    struct numbers after = base->result ? (struct numbers){0} : profiled_times(arena, other);
    double base_ns = stats_median(before);
    struct ratio ratio = stats_ratio(before, after);
    double factor = ratio.value > 0 ? ratio.value : 1;
    double factor_error = fmax(0, (ratio.high - ratio.low) / 4);

    struct index earlier = {0};
    struct function_shares from = profile_functions(arena, base->profile);
    FOR_EACH (function, from)
        index_set(arena, &earlier, function->name, function);
    struct grown_functions grown = {.items = ARENA_NEW(arena, struct grown_function, 0)};
    struct function_shares to = profile_functions(arena, other->profile);
    double sum = 0;
    FOR_EACH (function, to) {
        const struct function_share *former = index_get(&earlier, function->name);
        double was = former ? former->share : 0;
        double now = function->share * factor;
        double error = sqrt(was * (1 - was) / (double)base->profile->samples +
                            now * (factor - now) / (double)other->profile->samples +
                            pow(function->share * factor_error, 2) * (was > function->share / 2));
        if (now - was <= fmax(CLEAR * error, SMALLEST_GROWTH))
            continue;
        LIST_ADD(arena, &grown,
                 {function->name, round(was * base_ns), round(now * base_ns), now - was});
        sum += now - was;
    }
    FOR_EACH (function, grown)
        function->share /= sum;
    LIST_SORT(&grown, largest_first);
    grown.count = grown.count < MOST_LISTED ? grown.count : MOST_LISTED;
    return grown;
}

void growth_add_sentence(struct text *out, const struct run *base, const struct run *other,
                         struct grown_functions functions)
{
    const struct profile *lacking = has_profile(base) ? other->profile : base->profile;
    if (!functions.items) {
        if (lacking && lacking->note)
            text_addf(out, " No function can be named: %s.", lacking->note);
        return;
    }
    if (!functions.count)
        text_addf(out, " No function clearly takes more of the processor's time%s%s.",
                  lacking->note ? ", but " : "", lacking->note ? lacking->note : "");
    for (size_t i = 0; i < functions.count && i < MOST_IN_A_SENTENCE; i++) {
        const struct grown_function *function = &functions.items[i];
        text_addf(out, "%s%s", i ? ", " : " The functions that grew: ", function->name);
        if (!isnan(function->from_ns))
            text_addf(out, " (%s to %s)", units_duration(function->from_ns).text,
                      units_duration(function->to_ns).text);
    }
    text_add(out, functions.count ? "." : "");
}
