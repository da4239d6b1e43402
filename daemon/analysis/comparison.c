#include "analysis/comparison.h"

#include "analysis/contrast.h"
#include "analysis/differences.h"
#include "stats/change_points.h"
#include "stats/rank_test.h"
#include "stats/student.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>

struct evidence {
    struct old_contrast contrast;
    double history_p; /* NaN without a history, and within one job */
    bool provisional;
};

static struct variation variation_of(struct history_source history, const json_t *run,
                                     const json_t *counterpart, const char *metric)
{
    json_t *medians = history.read(history.context, run, counterpart, metric);
    struct samples samples = samples_from_json(medians);
    struct variation variation =
        stats_variation((struct numbers){.items = samples.values, .count = samples.count});
    free(samples.values);
    json_decref(medians);
    return variation;
}

/* Samples of different jobs were not interleaved, so a rank test takes drift for a difference. The
 * gap must also stand out from how the two series move from job to job anyway. */
static void weigh_against_history(struct evidence *evidence, struct variation base,
                                  struct variation other)
{
    evidence->provisional = !base.freedom || !other.freedom;
    if (!base.freedom)
        base = other;
    if (!other.freedom)
        other = base;
    if (!base.freedom)
        return;
    struct ratio *ratio = &evidence->contrast.ratio;
    double error = hypot(base.deviation, other.deviation);
    double freedom = fmin(base.freedom, other.freedom);
    double gap = stats_logarithm(evidence->contrast.other_median) -
                 stats_logarithm(evidence->contrast.base_median);
    double margin = exp(stats_student_critical(STATS_ALPHA, freedom) * error);
    evidence->history_p = stats_student_p(gap / error, freedom);
    ratio->low = fmin(ratio->low, ratio->value / margin);
    ratio->high = fmax(ratio->high, ratio->value * margin);
}

static struct evidence gather(const json_t *base, const json_t *other, const char *metric,
                              struct history_source history)
{
    struct evidence evidence = {contrast_measure(base, other, metric), NAN, false};
    if (!json_text_is(base, "job_id", json_get_text(other, "job_id")))
        weigh_against_history(&evidence, variation_of(history, base, other, metric),
                              variation_of(history, other, base, metric));
    /* Many tools give one figure per run. Their series' histories are then all the evidence. */
    struct old_contrast *contrast = &evidence.contrast;
    if (json_get_text(base, "source") && json_get_text(other, "source") && !evidence.provisional &&
        contrast->smallest_p >= STATS_ALPHA && !isnan(evidence.history_p + contrast->ratio.value)) {
        contrast->p_value = evidence.history_p;
        contrast->smallest_p = 0;
    }
    return evidence;
}

static json_t *brief_of(const json_t *run, double median, size_t samples)
{
    json_t *brief = json_pack("{s:s?, s:I}", "run_id", json_get_text(run, "id"), "samples",
                              (json_int_t)samples);
    json_copy_member(brief, run, "name");
    json_copy_member(brief, run, "label");
    json_copy_member(brief, run, "machine");
    json_set_figure(brief, "median", median);
    return brief;
}

static json_t *row_of(const json_t *pair, const struct evidence *evidence, double adjusted_p,
                      size_t tests)
{
    const json_t *base = json_array_get(pair, 0);
    const json_t *other = json_array_get(pair, 1);
    const struct old_contrast *contrast = &evidence->contrast;
    json_t *row = json_object();
    json_copy_member(row, base, "name");
    contrast_describe(row, contrast, contrast_verdict(contrast, adjusted_p, tests));
    json_set_figure(row, "history_p_value", evidence->history_p);
    json_set_figure(row, "adjusted_p_value", adjusted_p);
    json_object_set_new(row, "provisional", json_boolean(evidence->provisional));
    differences_describe(row, base, other);
    json_object_set_new(row, "base", brief_of(base, contrast->base_median, contrast->base_samples));
    json_object_set_new(row, "other",
                        brief_of(other, contrast->other_median, contrast->other_samples));
    return row;
}

static json_t *rows_of(const json_t *pairs, const char *metric, struct history_source history)
{
    size_t count = json_array_size(pairs);
    struct evidence *evidence = xcalloc(count, sizeof *evidence);
    double *p_values = xcalloc(count, sizeof *p_values);
    FOR_EACH_ITEM (pair, i, pairs) {
        evidence[i] = gather(json_array_get(pair, 0), json_array_get(pair, 1), metric, history);
        double p = evidence[i].contrast.p_value;
        p_values[i] = evidence[i].history_p > p ? evidence[i].history_p : p;
    }
    stats_adjust_for_many(p_values, count);
    json_t *rows = json_array();
    FOR_EACH_ITEM (pair, i, pairs)
        json_array_append_new(rows, row_of(pair, &evidence[i], p_values[i], count));
    free(p_values);
    free(evidence);
    return rows;
}

static double geometric_mean(const json_t *rows)
{
    double sum = 0;
    double count = 0;
    FOR_EACH_ITEM (row, i, rows) {
        double ratio = json_get_number(row, "ratio");
        sum += ratio > 0 ? log(ratio) : 0;
        count += ratio > 0;
    }
    return exp(sum / count);
}

static json_t *names_of(const json_t *runs, const char *side, json_t *unfinished)
{
    json_t *names = json_array();
    FOR_EACH_ITEM (run, i, runs) {
        json_array_append(names, json_object_get(run, "name"));
        if (!json_text_is(run, "state", "done"))
            json_array_append_new(unfinished, json_pack("{s:s, s:s?, s:s?, s:s?}", "side", side,
                                                        "name", json_get_text(run, "name"), "state",
                                                        json_get_text(run, "state"), "error",
                                                        json_get_text(run, "error")));
    }
    return names;
}

json_t *comparison_of(const json_t *matching, const char *metric, struct history_source history)
{
    json_t *rows = rows_of(json_object_get(matching, "pairs"), metric, history);
    json_t *not_done = json_array();
    json_t *only_in_base = names_of(json_object_get(matching, "only_in_base"), "base", not_done);
    json_t *only_in_other = names_of(json_object_get(matching, "only_in_other"), "other", not_done);
    return json_pack("{s:s, s:o, s:o, s:o, s:o, s:o}", "metric", metric, "rows", rows,
                     "geomean_ratio", json_figure(geometric_mean(rows)), "only_in_base",
                     only_in_base, "only_in_other", only_in_other, "not_done", not_done);
}

json_t *comparison_gate_failures(const json_t *comparison, double percent)
{
    json_t *failures = json_array();
    const json_t *rows = json_object_get(comparison, "rows");
    if (!json_array_size(rows))
        json_add_note(failures, "no case matched");
    FOR_EACH_ITEM (name, i, json_object_get(comparison, "only_in_base"))
        json_add_note(failures, "%s is missing, failed or unfinished", json_string_value(name));
    FOR_EACH_ITEM (row, i, rows) {
        const char *name = json_get_text(row, "name");
        double ratio = json_get_number(row, "ratio"); /* unknown when the base is 0 */
        if (json_text_is(json_object_get(row, "base"), "run_id",
                         json_get_text(json_object_get(row, "other"), "run_id")))
            json_add_note(failures, "%s has no usable run but the base's own", name);
        if (json_text_is(row, "verdict", "too_few_samples"))
            json_add_note(failures, "%s has too few samples", name);
        if (json_text_is(row, "verdict", "slower") && !(ratio <= 1 + percent / 100))
            json_add_note(failures, "%s is worse by more than %g%%", name, percent);
    }
    return failures;
}
