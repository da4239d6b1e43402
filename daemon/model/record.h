/* A record is a struct with a table of its fields. The table is the only list of its members:
 * reading JSON, writing it, and the OpenAPI schema all follow from it. */
#pragma once

#include "base/value.h"

/* An integer that is null. */
#define NONE INT64_C(-1)

enum answer { ANSWER_UNKNOWN, ANSWER_NO, ANSWER_YES };

/* Written as [low, high], or as null when the ends are NaN. */
struct interval {
    double low;
    double high;
};

/* Numbers by name, such as counters. */
struct figure {
    const char *name;
    double value;
};
DEFINE_LIST(figures, struct figure);

/* NaN when there is no such figure. */
double figures_get(struct figures figures, const char *name);
/* The name is not copied. */
void figures_set(struct arena *arena, struct figures *figures, const char *name, double value);

/* A figure's value in each sample. */
struct sample_figure {
    const char *name;
    struct numbers values;
};
DEFINE_LIST(sample_figures, struct sample_figure);

/* NULL when there is no such figure. */
struct sample_figure *sample_figures_find(struct sample_figures figures, const char *name);
/* Appends the next sample's value, unless that is NaN. The name is copied. */
void sample_figures_add(struct arena *arena, struct sample_figures *figures, const char *name,
                        double value);

enum field_type {
    FIELD_TEXT,    /* NULL is null. It is written as printable UTF-8 on one line. */
    FIELD_INTEGER, /* with NULLABLE or OPTIONAL, NONE is null */
    FIELD_NUMBER,  /* NaN is null */
    FIELD_FLAG,
    FIELD_ANSWER,
    FIELD_CHOICE,
    FIELD_INTERVAL,
    FIELD_VALUE,
    FIELD_RECORD,
    FIELD_EMBEDDED, /* a record whose members are written among those of its parent */
    FIELD_POINTER,  /* to a record; NULL is null */
    /* The rest are lists. With NULLABLE or OPTIONAL, one whose `items` are NULL is null. */
    FIELD_MAP,
    FIELD_FIGURES,
    FIELD_SAMPLE_FIGURES,
    FIELD_STRINGS,
    FIELD_INTEGERS, /* an item that is NONE is null */
    FIELD_NUMBERS,
    FIELD_RECORDS,
};

/* Where JSON goes. */
enum view {
    IN_REPLY = 1 << 0,    /* to a client of the API */
    IN_DOCUMENT = 1 << 1, /* into a column of the database, and from there into exports */
    IN_MESSAGE = 1 << 2,  /* between a hub and an agent, or a runner and a worker */
    IN_ALL = IN_REPLY | IN_DOCUMENT | IN_MESSAGE,
};

/* A field's flags may also name views. It is then written in those alone. */
enum field_flag {
    NULLABLE = 1 << 3,
    OPTIONAL = 1 << 4,    /* left out when it is null or false */
    REQUIRED = 1 << 5,    /* input without it is refused */
    AS_TIME = 1 << 6,     /* Unix milliseconds, written as RFC 3339 and read from either form */
    AS_DURATION = 1 << 7, /* nanoseconds, as exact text such as "90s" */
    VERBATIM = 1 << 8,    /* text that keeps its control characters, such as a path */
    /* A FIELD_POINTER whose members are written among those of its parent, or not at all when it is
     * NULL. Input has it when it has its first member. */
    INLINE = 1 << 9,
    /* FIELD_RECORDS as an object. Each struct starts with its name, which its table leaves out. */
    BY_NAME = 1 << 10,
    /* FIELD_RECORDS in which an item is null when the text that its struct starts with is NULL. */
    SPARSE = 1 << 11,
};

struct field {
    const char *name;
    size_t offset;
    const char *const *choices; /* the names of an enum's values, and then NULL; "" is null */
    const struct record_type *record;
    enum field_type type;
    unsigned flags;
    const char *help;
};

struct record_type {
    const char *name; /* of its schema in the OpenAPI description */
    const char *help;
    size_t size;
    const struct field *fields; /* ends with an empty entry */
    /* The struct starts with a map of all its members, and the fields are a typed view of some of
     * them. The map is what is written, so members from another release are kept. */
    bool keeps_map;
    /* Optional: sets the members that follow from the others, in a copy that is made for a reply.
     */
    void (*derive)(struct arena *arena, void *copy);
};

/* The rows of a table, for the struct that RECORD stands for. Each ends with the flags and then the
 * help. FIELD takes the type from the member, so the two cannot disagree. */
#define FIELD(member, ...) FIELD_NAMED(#member, member, __VA_ARGS__)
#define FIELD_NAMED(json_name, member, ...)                                                        \
    FIELD_ROW(json_name, member, .type = FIELD_TYPE_OF(((RECORD *)0)->member), __VA_ARGS__)
#define CHOICE(member, names, ...) CHOICE_NAMED(#member, member, names, __VA_ARGS__)
#define CHOICE_NAMED(json_name, member, names, ...)                                                \
    FIELD_ROW(json_name, member, .choices = (names), .type = FIELD_CHOICE, __VA_ARGS__)
/* The names of an enum that starts at 1. */
#define NAMES(...) ((const char *const[]){"", __VA_ARGS__, NULL})
/* `how` is FIELD_RECORD, FIELD_EMBEDDED, FIELD_POINTER or FIELD_RECORDS. */
#define NESTED(member, how, inner, ...) NESTED_NAMED(#member, member, how, inner, __VA_ARGS__)
#define NESTED_NAMED(json_name, member, how, inner, ...)                                           \
    FIELD_ROW(json_name, member, .record = &(inner), .type = (how), __VA_ARGS__)

/* clang-format off */
#define FIELD_ROW(json_name, member, ...)                                                          \
    {.name = (json_name), .offset = offsetof(RECORD, member), __VA_ARGS__}
#define FIELD_TYPE_OF(member)                                                                      \
    _Generic((member), const char *: FIELD_TEXT, int64_t: FIELD_INTEGER, double: FIELD_NUMBER,     \
             bool: FIELD_FLAG, enum answer: FIELD_ANSWER, struct interval: FIELD_INTERVAL,         \
             struct value: FIELD_VALUE, struct map: FIELD_MAP, struct figures: FIELD_FIGURES,      \
             struct sample_figures: FIELD_SAMPLE_FIGURES, struct strings: FIELD_STRINGS,           \
             struct integers: FIELD_INTEGERS, struct numbers: FIELD_NUMBERS)
/* clang-format on */

/* Defines `variable` as the type of RECORD, given its name, its help and perhaps more members. Its
 * rows follow, as `= {FIELD(...), ..., {0}};`. */
#define RECORD_TYPE(variable, ...) DEFINE_RECORD_TYPE(, variable, __VA_ARGS__)
#define PRIVATE_RECORD_TYPE(variable, ...) DEFINE_RECORD_TYPE(static, variable, __VA_ARGS__)
#define DEFINE_RECORD_TYPE(linkage, variable, ...)                                                 \
    static const struct field variable##_rows[];                                                   \
    linkage const struct record_type variable = {                                                  \
        .size = sizeof(RECORD), .fields = variable##_rows, .name = __VA_ARGS__};                   \
    static const struct field variable##_rows[]

/* Makes every field null or empty. Zeroing would not, since 0 is a number. */
void record_init(const struct record_type *type, void *record);
void *record_create(struct arena *arena, const struct record_type *type);
/* The value with that name among `choices`, or -1. */
int choice_find(const char *const *choices, const char *name);

/* Copies all that the fields point to, so that the copy can outlive the original's arena. */
void *record_copy(struct arena *arena, const struct record_type *type, const void *record);
struct map record_to_map(struct arena *arena, const struct record_type *type, const void *record,
                         enum view view);
/* For a record that keeps its map: adds a member that the map does not have yet. */
void record_add(struct arena *arena, const struct record_type *type, void *record, const char *name,
                struct value value);
/* As record_from_json(). */
const char *record_from_map(struct arena *arena, const struct record_type *type, void *record,
                            struct map map);

/* As record_from_json(), from text. Anything but a JSON object reads as an empty one. */
const char *record_parse(struct arena *arena, const struct record_type *type, void *record,
                         const char *text, size_t length);

/* Records of a type that the list does not name. LIST_AS(runs, records) gives a `struct runs`. */
DEFINE_LIST(records, void);
#define LIST_AS(list_type, ...)                                                                    \
    ({                                                                                             \
        struct records untyped = __VA_ARGS__;                                                      \
        (struct list_type){.items = untyped.items, .count = untyped.count};                        \
    })

/* One page of a list of records. */
struct page {
    struct records items;
    const char *next;    /* the cursor of the next page as text, or NULL on the last */
    int64_t next_cursor; /* the same as a number, or 0 */
};

/* The rest is for the edges, where JSON comes and goes. */

struct json_t;

/* Initialises the record and reads what the object has, into the arena. It ignores the members that
 * it does not know. Returns NULL, or the name of the first member that is REQUIRED and missing, or
 * of the wrong type. Such a member stays null, and the others are still read. */
const char *record_from_json(struct arena *arena, const struct record_type *type, void *record,
                             const struct json_t *object);
/* Reads one member into an initialised record. Returns false when it has the wrong type. */
bool field_from_json(struct arena *arena, const struct field *field, void *record,
                     const struct json_t *json);
/* Null for NULL. */
struct json_t *record_to_json(const struct record_type *type, const void *record, enum view view);
/* NULL for an OPTIONAL field that is left out. */
struct json_t *field_to_json(const struct field *field, const void *record, enum view view);
bool field_is_in(const struct field *field, enum view view);
/* Appends the record as compact JSON. Its lists are written one item at a time, so that a job with
 * thousands of runs is never held as a tree. */
void text_add_record(struct text *text, const struct record_type *type, const void *record,
                     enum view view);
