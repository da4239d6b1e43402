/* What the reader of one tool's format works with. A reader only says what its file has; the run is
 * made whole afterwards, by completion.h. */
#pragma once

#include "imports/lenient_json.h"

#define IMPORT_MAX_RUNS 10000

struct reading {
    const struct lenient_json *lenient_json; /* NULL for a format that is not JSON */
    /* {"source", "runs", "notes", "conditions"}, and if the file says so "time_ms" and "host" */
    json_t *found;
    struct error *error;
};

/* A run that is done, or NULL past the limit. The reader adds "samples_ns" or else "time_ns", and
 * may add "work" (to rank those that share it), "title", "host", "conditions" and any figure. */
json_t *reading_add_run(struct reading *reading, const char *name);
void reading_fail_run(json_t *run, const char *reason);
/* Its value in the next sample. Ignores NaN. */
void reading_add_figure(json_t *run, const char *name, double value);
void reading_add_sample(json_t *run, double nanoseconds);
/* Such as "cpu" or "cores", for all runs. Takes `value`. */
void reading_set_condition(struct reading *reading, const char *name, json_t *value);
void reading_set_version(struct reading *reading, const char *version);
/* As the file writes it; NULL is ignored. */
void reading_set_time(struct reading *reading, const char *text);

/* Names the line on which `object` starts. Returns -1. */
int reading_refuse(const struct reading *reading, const json_t *object, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Also from a number in quotes. NaN for anything else. */
double reading_number(const json_t *value);
double reading_member(const json_t *object, const char *key);
/* NaN for a unit that is not one of time. */
double reading_nanoseconds_per(const char *unit);
/* Fails, naming `what` and the line of `object`, unless it can be a time. */
int reading_check_time(const struct reading *reading, const json_t *object, const char *what,
                       double nanoseconds);

int hyperfine_read(struct reading *reading, const json_t *file);
int fio_read(struct reading *reading, const json_t *file);
int google_benchmark_read(struct reading *reading, const json_t *file);
int vitest_read(struct reading *reading, const json_t *file);
bool go_test_recognise(const char *text);
int go_test_read(struct reading *reading, const char *text);
