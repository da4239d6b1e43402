#include "spec/naming.h"

#include "spec/value.h"

static void add_setting(struct text *out, const struct setting *setting,
                        const struct bench_case *bench)
{
    text_add_item(out, " ", "");
    if (setting->type != TYPE_SIZE_SET)
        text_addf(out, "%s=", setting->name);
    setting_format(out, setting, map_get(bench->settings, setting->name));
}

static void add_own_names(struct arena *arena, struct planned_case *planned)
{
    const struct bench_case *bench = &planned->bench;
    struct map special = {0};
    struct text key = {0};
    struct text name = {0};
    struct text work = {0};
    text_add(&work, bench->workload);
    text_addf(&name, "%s %s", bench->workload, bench->strategy);
    for (const struct setting *setting = case_settings(); setting->name; setting++) {
        if (setting_is_default(setting, bench))
            continue;
        map_set(arena, &special, setting->name, map_get(bench->settings, setting->name));
        if (!setting->leads_name)
            add_setting(&name, setting, bench);
        if (!setting->leads_name && setting->defines_work)
            add_setting(&work, setting, bench);
    }
    text_add_value(&key, value_of_map(special), true);
    planned->series_key = arena_take_text(arena, &key);
    planned->name = arena_take_text(arena, &name);
    planned->work = arena_take_text(arena, &work);
}

/* The values of one setting among the cases with one label. Two are enough to show that they
 * differ. */
struct census {
    struct values all;
    struct values asked; /* not the default of their case */
};

static void count_in(struct arena *arena, struct values *values, struct value value)
{
    if (values->count < 2 && !values_has(*values, value))
        LIST_ADD(arena, values, value);
}

/* A setting tells a case apart when another case with its label has another value, and at least one
 * of the two values was asked for. */
static void add_to_titles(struct arena *arena, const struct setting *setting,
                          struct planned_cases cases, struct text *titles)
{
    struct index by_label = {0};
    FOR_EACH (planned, cases) {
        const char *label = planned->label ? planned->label : "";
        const struct value *value = map_find(planned->bench.settings, setting->name);
        if (!index_get(&by_label, label))
            index_set(arena, &by_label, label, ARENA_NEW(arena, struct census, 1));
        struct census *census = index_get(&by_label, label);
        if (value)
            count_in(arena, &census->all, *value);
        if (value && !setting_is_default(setting, &planned->bench))
            count_in(arena, &census->asked, *value);
    }
    FOR_EACH (planned, cases) {
        const struct census *census = index_get(&by_label, planned->label ? planned->label : "");
        const struct value *value = map_find(planned->bench.settings, setting->name);
        struct text *title = &titles[planned - cases.items];
        bool asked = setting->leads_name || !setting_is_default(setting, &planned->bench);
        struct values rivals = asked ? census->all : census->asked;
        bool apart = value && rivals.count > values_has(rivals, *value);
        if (setting->leads_name && value && (apart || !planned->label))
            text_add_item(title, ": ", value_text(*value));
        else if (apart)
            add_setting(title, setting, &planned->bench);
    }
}

void naming_add(struct arena *arena, struct planned_cases cases)
{
    struct text *titles = ARENA_NEW(arena, struct text, cases.count);
    FOR_EACH (planned, cases) {
        add_own_names(arena, planned);
        text_add(&titles[planned - cases.items], planned->label);
    }
    add_to_titles(arena, setting_find("strategy"), cases, titles);
    for (const struct setting *setting = case_settings(); setting->name; setting++)
        if (!setting->leads_name && !setting->defines_work)
            add_to_titles(arena, setting, cases, titles);
    FOR_EACH (planned, cases)
        planned->title = arena_take_text(arena, &titles[planned - cases.items]);
}
