/* Reads benchd's own export one record at a time, so that its size is no limit. */
#pragma once

#include "base/error.h"
#include "model/export.h"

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
