/* A setting of a spec, as a row of a table. spec/settings.c has the shared ones, and a workload may
 * add its own. A released default never changes: series keys leave defaults out, so a new default
 * would put unlike runs into one series. */
#pragma once

#include "model/run.h"

#define SPEC_MAX_FILES 1000000
#define SPEC_MAX_OPERATIONS 100000000

/* The most that the weights of a TYPE_WEIGHTS add up to. */
#define SPEC_MAX_WEIGHTS 10000

struct weighted_size {
    int64_t size;
    int64_t weight;
};
DEFINE_LIST(weighted_sizes, struct weighted_size);

enum setting_type {
    TYPE_CHOICE,
    TYPE_STRATEGY,
    TYPE_NAME, /* something that the administrator configured */
    TYPE_INTEGER,
    TYPE_SIZE,
    TYPE_SIZE_SET,
    TYPE_DURATION,
    TYPE_COUNT_OR_DURATION,
    TYPE_BOOLEAN,
    TYPE_TEXT,
    TYPE_TEXT_MAP,
    TYPE_TEXT_LIST,
    TYPE_CASES,
    TYPE_PRESET,
    TYPE_FACTOR,
    TYPE_QUANTITY, /* a number, or text with a unit */
    TYPE_CLAIMS,
    TYPE_RATE,    /* a count or a size, for each second */
    TYPE_WEIGHTS, /* by size */
    TYPE_DISTRIBUTION,
    TYPE_REVISION, /* it is no part of a series, whose points are the commits */
    TYPE_VARIABLES,
};

struct setting {
    const char *name;
    const char *help;
    enum setting_type type;
    bool of_job;       /* one value for the whole job, never a list */
    bool of_all;       /* every workload takes it, without listing it */
    bool leads_name;   /* its bare value is written at the start of a case's name */
    bool defines_work; /* cases that differ in it do different work, and are not ranked together */
    /* A case has it only when a spec gives it. Agents of the first release do not know it. */
    bool optional;
    bool follows_runtime;   /* it says what the runtime is, and sets no case apart by itself */
    int64_t scales_down_to; /* the least that `scale` leaves of it; 0 when it is not scaled */
    int64_t min;            /* in bytes or nanoseconds; for text, in characters */
    int64_t max;
    const char *words; /* separated by spaces: the choices, or keywords beside numbers */
    struct strings (*list_words)(struct arena *arena); /* or else, when another table has them */
    const char *replaces; /* another way to give that setting; the two exclude each other */
    /* For a workload's own setting, its place in the workload's struct. For TYPE_NAME, the place of
     * the configured names in struct offers. */
    size_t offset;

    struct value fallback; /* the default, in stored form */
    /* These two see the case as far as the rows above have built it, and its traits. The first
     * gives null where `fallback` holds. */
    struct value (*fallback_for)(const struct bench_case *bench, unsigned traits);
    bool (*applies)(const struct bench_case *bench, unsigned traits);
    const char *fallback_help; /* without it, `fallback` is shown as the default */
    const char *applies_help;
};

/* clang-format off */
#define DEFAULT_TEXT(string) {.kind = VALUE_TEXT, .text = (string)}
#define DEFAULT_INTEGER(number) {.kind = VALUE_INTEGER, .integer = (number)}
#define DEFAULT_FLAG(truth) {.kind = VALUE_FLAG, .flag = (truth)}
/* clang-format on */
