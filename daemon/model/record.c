#include "model/record.h"

#include "base/json.h"
#include "base/units.h"

#include <math.h>
#include <string.h>

/* Every list has this layout. It is only ever copied to and from a field with memcpy(). */
DEFINE_LIST(any_list, char);

double figures_get(struct figures figures, const char *name)
{
    FOR_EACH (figure, figures)
        if (string_is(figure->name, name))
            return figure->value;
    return NAN;
}

void figures_set(struct arena *arena, struct figures *figures, const char *name, double value)
{
    FOR_EACH (figure, *figures) {
        if (string_is(figure->name, name)) {
            figure->value = value;
            return;
        }
    }
    LIST_ADD(arena, figures, {name, value});
}

struct sample_figure *sample_figures_find(struct sample_figures figures, const char *name)
{
    FOR_EACH (figure, figures)
        if (string_is(figure->name, name))
            return figure;
    return NULL;
}

void sample_figures_add(struct arena *arena, struct sample_figures *figures, const char *name,
                        double value)
{
    if (!isfinite(value))
        return;
    struct sample_figure *figure = sample_figures_find(*figures, name);
    if (!figure)
        figure = LIST_ADD(arena, figures, {.name = arena_strdup(arena, name)});
    LIST_ADD(arena, &figure->values, value);
}

int choice_find(const char *const *choices, const char *name)
{
    for (int i = 0; choices[i]; i++)
        if (string_is(choices[i], name))
            return i;
    return -1;
}

static bool may_be_null(const struct field *field)
{
    return field->flags & (NULLABLE | OPTIONAL);
}

bool field_is_in(const struct field *field, enum view view)
{
    return !(field->flags & IN_ALL) || field->flags & view;
}

static void field_init(const struct field *field, void *record)
{
    void *at = (char *)record + field->offset;
    if (field->type == FIELD_NUMBER)
        *(double *)at = NAN;
    else if (field->type == FIELD_INTERVAL)
        *(struct interval *)at = (struct interval){NAN, NAN};
    else if (field->type == FIELD_INTEGER && may_be_null(field))
        *(int64_t *)at = NONE;
    else if (field->type == FIELD_RECORD || field->type == FIELD_EMBEDDED)
        record_init(field->record, at);
}

void record_init(const struct record_type *type, void *record)
{
    memset(record, 0, type->size);
    for (const struct field *field = type->fields; field->name; field++)
        field_init(field, record);
}

void *record_create(struct arena *arena, const struct record_type *type)
{
    void *record = arena_alloc(arena, 1, type->size);
    record_init(type, record);
    return record;
}

static size_t item_size(const struct field *list)
{
    static const size_t sizes[] = {[FIELD_FIGURES] = sizeof(struct figure),
                                   [FIELD_SAMPLE_FIGURES] = sizeof(struct sample_figure),
                                   [FIELD_STRINGS] = sizeof(char *),
                                   [FIELD_INTEGERS] = sizeof(int64_t),
                                   [FIELD_NUMBERS] = sizeof(double)};
    return list->type == FIELD_RECORDS ? list->record->size : sizes[list->type];
}

/* A field that describes one item of a list. An item with a name has its value after that. */
static struct field item_of(const struct field *list)
{
    static const struct field items[] = {
        [FIELD_FIGURES] = {.type = FIELD_NUMBER, .offset = offsetof(struct figure, value)},
        [FIELD_SAMPLE_FIGURES] = {.type = FIELD_NUMBERS,
                                  .offset = offsetof(struct sample_figure, values)},
        [FIELD_STRINGS] = {.type = FIELD_TEXT, .flags = REQUIRED},
        [FIELD_INTEGERS] = {.type = FIELD_INTEGER, .flags = NULLABLE},
        [FIELD_NUMBERS] = {.type = FIELD_NUMBER, .flags = REQUIRED},
        [FIELD_RECORDS] = {.type = FIELD_RECORD, .flags = REQUIRED},
    };
    struct field item = items[list->type];
    item.record = list->record;
    return item;
}

static bool has_names(const struct field *list)
{
    return item_of(list).offset || list->flags & BY_NAME;
}

static bool read_list(struct arena *arena, const struct field *field, void *at, const json_t *json)
{
    struct field item = item_of(field);
    if (has_names(field) ? !json_is_object(json) : !json_is_array(json))
        return false;
    size_t size = item_size(field);
    struct any_list list = {
        .items = arena_alloc(arena, json_array_size(json) + json_object_size(json), size)};
    bool valid = true;
    FOR_EACH_ITEM (member, i, json) {
        void *next = list.items + size * list.count++;
        if (item.type != FIELD_NUMBER)
            field_init(&item, next);
        bool fits = field_from_json(arena, &item, next, member);
        /* No list holds a NULL string. */
        list.count -= !fits && item.type == FIELD_TEXT;
        valid &= fits;
    }
    FOR_EACH_MEMBER (member, name, json) {
        char *next = list.items + size * list.count++;
        field_init(&item, next);
        valid &= field_from_json(arena, &item, next, member);
        *(const char **)next = arena_strdup(arena, name);
    }
    memcpy(at, &list, sizeof list);
    return valid;
}

static bool read_integer(const struct field *field, int64_t *at, const json_t *json)
{
    const char *text = json_string_value(json);
    struct timestamp time;
    if (field->flags & AS_DURATION)
        return text && !units_parse_duration(text, at);
    bool is_time = text && field->flags & AS_TIME && !timestamp_parse(text, &time);
    if (is_time || json_is_integer(json))
        *at = is_time ? time.unix_ms : json_integer_value(json);
    return is_time || json_is_integer(json);
}

bool field_from_json(struct arena *arena, const struct field *field, void *record,
                     const json_t *json)
{
    void *at = (char *)record + field->offset;
    if (!json || json_is_null(json))
        return !(field->flags & REQUIRED);
    switch (field->type) {
    case FIELD_TEXT:
        *(const char **)at = arena_strdup(arena, json_string_value(json));
        return json_is_string(json);
    case FIELD_INTEGER:
        return read_integer(field, at, json);
    case FIELD_NUMBER:
        *(double *)at = json_is_number(json) ? json_number_value(json) : NAN;
        return json_is_number(json);
    case FIELD_FLAG: /* SQLite has only 0 and 1 */
        *(bool *)at = json_is_true(json) || json_integer_value(json);
        return json_is_boolean(json) || json_is_integer(json);
    case FIELD_ANSWER:
        if (json_is_boolean(json))
            *(enum answer *)at = json_is_true(json) ? ANSWER_YES : ANSWER_NO;
        return json_is_boolean(json);
    case FIELD_CHOICE: {
        int choice = choice_find(field->choices, json_string_value(json));
        *(int *)at = choice < 0 ? 0 : choice;
        return choice >= 0 && *field->choices[choice];
    }
    case FIELD_INTERVAL: {
        const json_t *low = json_array_get(json, 0);
        const json_t *high = json_array_get(json, 1);
        *(struct interval *)at =
            (struct interval){json_is_number(low) ? json_number_value(low) : NAN,
                              json_is_number(high) ? json_number_value(high) : NAN};
        return json_array_size(json) == 2;
    }
    case FIELD_VALUE:
        *(struct value *)at = value_from_json(arena, json);
        return true;
    case FIELD_MAP:
        *(struct map *)at = value_map(value_from_json(arena, json));
        return json_is_object(json);
    case FIELD_POINTER:
        if (!json_is_object(json))
            return false;
        *(void **)at = arena_alloc(arena, 1, field->record->size);
        return !record_from_json(arena, field->record, *(void **)at, json);
    case FIELD_RECORD:
        return !record_from_json(arena, field->record, at, json) && json_is_object(json);
    default:
        return read_list(arena, field, at, json);
    }
}

const char *record_from_json(struct arena *arena, const struct record_type *type, void *record,
                             const json_t *object)
{
    const char *first_flaw = NULL;
    record_init(type, record);
    if (type->keeps_map)
        *(struct map *)record = value_map(value_from_json(arena, object));
    for (const struct field *field = type->fields; field->name; field++) {
        const char *flaw = NULL;
        const json_t *member = json_object_get(object, field->name);
        if (field->flags & INLINE)
            member = json_object_get(object, field->record->fields->name) ? object : NULL;
        if (field->type == FIELD_EMBEDDED)
            flaw = record_from_json(arena, field->record, (char *)record + field->offset, object);
        else if (!field_from_json(arena, field, record, member))
            flaw = field->name;
        first_flaw = first_flaw ? first_flaw : flaw;
    }
    /* In a map, one member may have several forms, each with a field of its own. */
    return type->keeps_map ? NULL : first_flaw;
}

static json_t *list_to_json(const struct field *field, const void *at, enum view view)
{
    struct any_list list;
    memcpy(&list, at, sizeof list);
    if (!list.items && may_be_null(field))
        return json_null();
    if (field->type == FIELD_MAP)
        return value_to_json(value_of_map(*(const struct map *)at));
    struct field item = item_of(field);
    json_t *json = has_names(field) ? json_object() : json_array();
    for (size_t i = 0; list.items && i < list.count; i++) {
        const void *next = list.items + i * item_size(field);
        if (field->flags & SPARSE && !*(const char *const *)next)
            json_array_append_new(json, json_null());
        else if (has_names(field))
            json_object_set_new(json, *(const char *const *)next, field_to_json(&item, next, view));
        else
            json_array_append_new(json, field_to_json(&item, next, view));
    }
    return json;
}

static json_t *member_to_json(const struct field *field, const void *at, enum view view)
{
    switch (field->type) {
    case FIELD_TEXT:
        return field->flags & VERBATIM ? value_to_json(value_of_text(*(const char *const *)at))
                                       : json_printable(*(const char *const *)at);
    case FIELD_INTEGER: {
        int64_t value = *(const int64_t *)at;
        if (value == NONE && may_be_null(field))
            return json_null();
        if (field->flags & AS_DURATION)
            return json_string(units_duration_exact(value).text);
        return field->flags & AS_TIME ? json_string(units_time(value).text) : json_integer(value);
    }
    case FIELD_NUMBER:
        return value_to_json(value_of_number(*(const double *)at));
    case FIELD_FLAG:
        return json_boolean(*(const bool *)at);
    case FIELD_ANSWER: {
        enum answer answer = *(const enum answer *)at;
        return answer == ANSWER_UNKNOWN ? json_null() : json_boolean(answer == ANSWER_YES);
    }
    case FIELD_CHOICE: {
        const char *name = field->choices[*(const int *)at];
        return *name ? json_string(name) : json_null();
    }
    case FIELD_INTERVAL: {
        const struct interval *interval = at;
        if (isnan(interval->low))
            return json_null();
        return json_pack("[o, o]", value_to_json(value_of_number(interval->low)),
                         value_to_json(value_of_number(interval->high)));
    }
    case FIELD_VALUE:
        return value_to_json(*(const struct value *)at);
    case FIELD_POINTER:
        return record_to_json(field->record, *(const void *const *)at, view);
    case FIELD_RECORD:
    case FIELD_EMBEDDED:
        return record_to_json(field->record, at, view);
    default:
        return list_to_json(field, at, view);
    }
}

json_t *field_to_json(const struct field *field, const void *record, enum view view)
{
    json_t *json = member_to_json(field, (const char *)record + field->offset, view);
    bool unset = json_is_null(json) || (field->type == FIELD_FLAG && json_is_false(json));
    return unset && field->flags & (OPTIONAL | INLINE) ? NULL : json;
}

static const void *with_derived(struct arena *arena, const struct record_type *type,
                                const void *record, enum view view)
{
    if (!type->derive || view != IN_REPLY)
        return record;
    void *copy = memcpy(arena_alloc(arena, 1, type->size), record, type->size);
    type->derive(arena, copy);
    return copy;
}

json_t *record_to_json(const struct record_type *type, const void *record, enum view view)
{
    if (!record)
        return json_null();
    LOCAL_ARENA(arena);
    record = with_derived(&arena, type, record, view);
    const struct map *map = record;
    if (type->keeps_map)
        return map->items ? value_to_json(value_of_map(*map)) : json_null();
    json_t *object = json_object();
    for (const struct field *field = type->fields; field->name; field++) {
        json_t *member = field_is_in(field, view) ? field_to_json(field, record, view) : NULL;
        if (member && (field->type == FIELD_EMBEDDED || field->flags & INLINE))
            json_object_update_new(object, member);
        else if (member)
            json_object_set_new(object, field->name, member);
    }
    return object;
}

/* Many figures are the same in every sample, so their number is formatted only once. */
static void add_sample_figures(struct text *text, struct sample_figures figures)
{
    FOR_EACH (figure, figures) {
        text_add(text, figure == figures.items ? "{" : ",");
        text_add_value(text, value_of_text(figure->name), false);
        text_add(text, ":[");
        LOCAL_TEXT(number);
        FOR_EACH (value, figure->values) {
            bool first = value == figure->values.items;
            if (first || *value != value[-1]) {
                number.length = 0;
                text_add_value(&number, value_of_number(*value), false);
            }
            text_append(text, ",", !first);
            text_append(text, number.data, number.length);
        }
        text_add(text, "]");
    }
    text_add(text, "}");
}

static void add_members(struct text *text, const struct record_type *type, const void *record,
                        enum view view)
{
    LOCAL_ARENA(arena);
    record = with_derived(&arena, type, record, view);
    for (const struct field *field = type->fields; field->name; field++) {
        const char *at = (const char *)record + field->offset;
        struct any_list list = {0};
        if (!field_is_in(field, view))
            continue;
        if (field->type == FIELD_EMBEDDED)
            add_members(text, field->record, at, view);
        else if (field->flags & INLINE && *(const void *const *)at)
            add_members(text, field->record, *(const void *const *)at, view);
        if (field->type == FIELD_EMBEDDED || field->flags & INLINE)
            continue;
        if (field->type == FIELD_SAMPLE_FIGURES ||
            (field->type == FIELD_RECORDS && !(field->flags & (BY_NAME | SPARSE))))
            memcpy(&list, at, sizeof list);
        json_auto_t *member = list.count ? NULL : field_to_json(field, record, view);
        if (!member && !list.count)
            continue;
        text_add(text, text->data[text->length - 1] == '{' ? "\"" : ",\"");
        text_add(text, field->name);
        text_add(text, "\":");
        if (list.count && field->type == FIELD_SAMPLE_FIGURES) {
            add_sample_figures(text, *(const struct sample_figures *)at);
            continue;
        }
        for (size_t i = 0; i < list.count; i++) {
            text_add(text, i ? "," : "[");
            text_add_record(text, field->record, list.items + i * field->record->size, view);
        }
        if (member)
            text_add_json(text, member, JSON_COMPACT);
        else
            text_add(text, "]");
    }
}

void text_add_record(struct text *text, const struct record_type *type, const void *record,
                     enum view view)
{
    if (!record || type->keeps_map) {
        json_auto_t *json = record_to_json(type, record, view);
        text_add_json(text, json, JSON_COMPACT);
        return;
    }
    text_add(text, "{");
    add_members(text, type, record, view);
    text_add(text, "}");
}

void *record_copy(struct arena *arena, const struct record_type *type, const void *record)
{
    void *copy = arena_alloc(arena, 1, type->size);
    json_auto_t *json = record_to_json(type, record, IN_ALL);
    record_from_json(arena, type, copy, json);
    return copy;
}

struct map record_to_map(struct arena *arena, const struct record_type *type, const void *record,
                         enum view view)
{
    json_auto_t *json = record_to_json(type, record, view);
    return value_map(value_from_json(arena, json));
}

const char *record_from_map(struct arena *arena, const struct record_type *type, void *record,
                            struct map map)
{
    json_auto_t *json = value_to_json(value_of_map(map));
    return record_from_json(arena, type, record, json);
}

void record_add(struct arena *arena, const struct record_type *type, void *record, const char *name,
                struct value value)
{
    LIST_ADD(arena, (struct map *)record, {name, value});
    json_auto_t *json = value_to_json(value);
    for (const struct field *field = type->fields; field->name; field++)
        if (string_is(field->name, name))
            field_from_json(arena, field, record, json);
}

const char *record_parse(struct arena *arena, const struct record_type *type, void *record,
                         const char *text, size_t length)
{
    json_auto_t *json = json_loadb(text, length, 0, NULL);
    return record_from_json(arena, type, record, json);
}
