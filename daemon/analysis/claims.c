#include "analysis/claims.h"

#include "base/json.h"
#include "stats/metric.h"

#include <math.h>

/* Ordered so that the verdict on several cases is the greatest of theirs. */
enum old_verdict { HOLDS, UNCLEAR, DOES_NOT_HOLD };

static const char *const old_names[] = {"holds", "unclear", "does_not_hold"};

struct judgement {
    enum old_verdict verdict;
    struct ratio ratio;
    double slack; /* the factor by which the ratio lies inside its bounds */
    const json_t *run;
};

/* A missing bound is NaN, and so is a missing interval: every comparison with them is false. */
static struct judgement judge_pair(const json_t *claim, const json_t *base, const json_t *run)
{
    double min = json_get_number(claim, "min_ratio");
    double max = json_get_number(claim, "max_ratio");
    struct ratio ratio = metric_ratio(base, run, json_get_text(claim, "metric"));
    bool outside = ratio.high < min || ratio.low > max;
    bool inside = !isnan(ratio.low) && !(ratio.low < min) && !(ratio.high > max);
    return (struct judgement){outside  ? DOES_NOT_HOLD
                              : inside ? HOLDS
                                       : UNCLEAR,
                              ratio, fmin(ratio.value / min, max / ratio.value), run};
}

static const json_t *done_run(const json_t *runs, const json_t *position)
{
    const json_t *run = json_is_integer(position)
                            ? json_array_get(runs, (size_t)json_integer_value(position))
                            : NULL;
    return json_text_is(run, "state", "done") ? run : NULL;
}

static void judge(json_t *claim, const json_t *runs)
{
    const json_t *base = done_run(runs, json_object_get(claim, "base_run"));
    struct judgement worst = {0};
    bool incomplete = false;
    FOR_EACH_ITEM (position, i, json_object_get(claim, "case_runs")) {
        const json_t *run = done_run(runs, position);
        incomplete |= !run;
        if (!base || !run)
            continue;
        struct judgement one = judge_pair(claim, base, run);
        if (!worst.run || one.verdict > worst.verdict ||
            (one.verdict == worst.verdict && one.slack < worst.slack))
            worst = one;
    }
    if (!worst.run)
        return;
    json_set_text(claim, "verdict",
                  old_names[incomplete && worst.verdict == HOLDS ? UNCLEAR : worst.verdict]);
    json_set_figure(claim, "ratio", worst.ratio.value);
    json_object_set_new(claim, "ratio_ci", stats_ratio_interval_to_json(worst.ratio));
    if (json_is_array(json_object_get(claim, "case")))
        json_set_text(claim, "worst_case", json_get_text(worst.run, "label"));
}

json_t *claims_judge(const json_t *claims, const json_t *runs)
{
    json_t *judged = json_deep_copy(claims);
    FOR_EACH_ITEM (claim, i, judged)
        judge(claim, runs);
    return judged;
}
