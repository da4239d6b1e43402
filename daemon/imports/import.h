/* Reads what users import: another tool's results, or benchd's own export. */
#pragma once

#include "base/error.h"
#include "base/numbers.h"
#include "base/units.h"
#include "model/export.h"

#define IMPORT_LARGEST_FILE (32 * MIB)

struct import_options {
    const char *machine;            /* optional: overrides the file */
    const struct timestamp *time;   /* optional: overrides the file */
    const char *own_machine;        /* used when neither the user nor the file names a machine */
    struct integers accepted_exits; /* statuses beside 0 with which a command has not failed */
    enum better better;             /* optional: for figures of which the file does not say it */
    char decimal_mark;              /* optional: of a CSV file */
};

struct import {
    const char *source; /* the tool */
    const char *digest; /* the same for the same results */
    /* As jobs stored by older releases have it. It leaves out latencies, rates and memory. */
    const char *former_digest;
    const char *machine;
    int64_t time_ms;
    struct strings notes;
    struct runs runs;        /* at least one; each has its own machine */
    struct runs uncorrected; /* the same with the file's own figures, as older releases kept them */
};

/* Turns another tool's result file into runs. The content of the file tells its format. */
int import_read(struct arena *arena, const char *text, struct import_options options,
                struct import *import, struct error *error);

/* Reads benchd's own export one record at a time, so that its size is no limit. */
struct export_reader {
    const char *at;
    const char *end;
    size_t line;
    int64_t count; /* of the records so far */
};

struct export_entry {
    enum export_kind kind;
    void *record;      /* the struct of that kind */
    const char *flaw;  /* the first member that is missing or not valid, or NULL */
    struct value name; /* an EXPORT_MACHINE's as it was written, for the message about a bad one */
    struct run run;    /* what an EXPORT_RUN holds */
};

/* In both, the bytes end with a zero. */
bool export_recognise(const char *bytes);
int export_reader_init(struct export_reader *reader, const char *bytes, size_t length,
                       struct error *error);
/* An entry of the kind EXPORT_END means that the export was whole. */
int export_read_next(struct arena *arena, struct export_reader *reader, struct export_entry *entry,
                     struct error *error);
