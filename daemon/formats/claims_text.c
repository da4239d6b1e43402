#include "formats/claims_text.h"

#include "formats/table.h"
#include "spec/value.h"

#include <math.h>

static void add_bounds(struct table *table, const json_t *claim)
{
    double min = json_get_number(claim, "min_ratio");
    double max = json_get_number(claim, "max_ratio");
    if (isnan(max))
        table_addf(table, "%g or more", min);
    else if (isnan(min))
        table_addf(table, "%g or less", max);
    else
        table_addf(table, "%g to %g", min, max);
}

static void add_wording(struct table *table, const json_t *claim)
{
    struct text text = {0};
    if (json_get_text(claim, "machine"))
        text_addf(&text, "%s: ", json_get_text(claim, "machine"));
    text_add(&text, json_get_text_or(claim, "text", ""));
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(claim, "where"), name, value) {
        text_addf(&text, " [%s=", name);
        value_format(&text, setting_find(name), value);
        text_add(&text, "]");
    }
    if (json_get_text(claim, "worst_case"))
        text_addf(&text, " [worst case: %s]", json_get_text(claim, "worst_case"));
    table_add(table, text_get(&text));
    text_fini(&text);
}

void claims_text(struct report report, const json_t *claims)
{
    if (!json_array_size(claims))
        return;
    struct table table;
    table_init(&table, "lrrrl", "verdict|measured ratio|claimed|published|claim");
    FOR_EACH_ITEM (claim, i, claims) {
        table_add_verdict(&table, json_get_text(claim, "verdict"), "");
        table_add_ratio(&table, json_get_number(claim, "ratio"),
                        json_object_get(claim, "ratio_ci"));
        add_bounds(&table, claim);
        table_add_ratio(&table, json_get_number(claim, "published_ratio"), NULL);
        add_wording(&table, claim);
    }
    report_gap(report);
    report_table(report, &table);
}
