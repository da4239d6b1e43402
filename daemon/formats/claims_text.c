/* A job's claims as tables: one for ratios, and one for limits. */
#include "formats/formats.h"
#include "spec/settings.h"

#include <math.h>

static void add_bounds(struct table *table, const char *min, const char *max)
{
    if (min && max)
        table_addf(table, "%s to %s", min, max);
    else
        table_addf(table, "%s or %s", min ? min : max, min ? "more" : "less");
}

static void add_wording(struct table *table, const struct claim *claim)
{
    LOCAL_TEXT(wording);
    if (claim->machine)
        text_addf(&wording, "%s: ", claim->machine);
    text_add(&wording, claim->text);
    FOR_EACH (entry, claim->where) {
        text_addf(&wording, " [%s=", entry->name);
        setting_format(&wording, setting_find(entry->name), entry->value);
        text_add(&wording, "]");
    }
    if (claim->worst_case)
        text_addf(&wording, " [worst case: %s]", claim->worst_case);
    if (claim->note)
        text_addf(&wording, ": %s", claim->note);
    table_add(table, text_get(&wording));
}

static void add_ratio(struct table *table, const struct claim *claim)
{
    table_add_ratio(table, claim->ratio, claim->ratio_ci);
    add_bounds(table, isnan(claim->min_ratio) ? NULL : short_printf("%g", claim->min_ratio).text,
               isnan(claim->max_ratio) ? NULL : short_printf("%g", claim->max_ratio).text);
    table_add(table, figure_text(claim->published_ratio, units_figure).text);
}

static void add_limit(struct table *table, const struct claim *claim)
{
    const char *unit = claim->unit ? claim->unit : "";
    table_add(table, quantity_text(claim->value, unit).text);
    table_add_interval(table, claim->value_ci.low, claim->value_ci.high, unit);
    add_bounds(table, isnan(claim->min) ? NULL : quantity_text(claim->min, unit).text,
               isnan(claim->max) ? NULL : quantity_text(claim->max, unit).text);
}

static void add_table(struct report report, struct claims claims, bool of_limits)
{
    struct table table;
    table_init(&table, "lrrrl",
               of_limits ? "verdict|measured|95% interval|limit|claim"
                         : "verdict|measured ratio|claimed|published|claim");
    FOR_EACH (claim, claims) {
        if (of_limits != !claim->base)
            continue;
        table_add_verdict(&table, claim_verdict_names[claim->verdict]);
        (of_limits ? add_limit : add_ratio)(&table, claim);
        add_wording(&table, claim);
    }
    report_gap(report);
    report_table(report, &table);
}

void claims_report(struct report report, struct claims claims)
{
    size_t limits = 0;
    FOR_EACH (claim, claims)
        limits += !claim->base;
    if (limits < claims.count)
        add_table(report, claims, false);
    if (limits)
        add_table(report, claims, true);
}
