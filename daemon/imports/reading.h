/* What the reader of one tool's format works with. A reader fills in only what its file says, and
 * the figures that follow from that are worked out afterwards. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "base/units.h"
#include "imports/import.h"

struct reading;
struct shape;

/* A new tool is a file that defines one of these, and a line in list.def. */
struct tool {
    const char *name;
    /* For a format of text. */
    bool (*recognise)(const char *text);
    int (*read_text)(struct reading *reading, const char *text);
    /* For a format of JSON, which is recognised by a path that reading_find() finds in it. */
    const char *member;
    int (*read_json)(struct reading *reading, const json_t *file);
    const char
        *repeats_keys; /* optional: in a file with this text, an object may have a key twice */
    bool has_several_documents; /* read_json asks for those after the first */
    bool has_no_iterations;     /* its time is worked out from a rate */
    bool sorts_samples;         /* so their order shows no drift */
    bool takes_better;          /* its files need not say which way is better, so the user may */
    const struct shape *shape;  /* for the reader in summaries.c */
};

#define TOOL(name, what) extern const struct tool name##_tool;
#include "imports/list.def"
#undef TOOL

/* A run while it is being read. The reader gives it samples or else `time_ns`. It may also set
 * `work` (runs that share it are ranked together), `title`, `conditions` and any figure. */
struct draft {
    struct arena *arena; /* that of the reading */
    struct run run;
    const char *host;
    bool may_lack_time; /* any other figure is then enough for a result */
    DEFINE_LIST(draft_counters, struct draft_counter *) counters;
    struct index counters_by_name;
};

struct reading {
    struct arena *arena; /* it outlives the file, so whatever is kept must be copied here */
    const struct tool *tool;
    struct error *error;
    json_t *json;
    struct integers object_lines; /* where each of its objects starts, in the order of the text */
    struct strings other_lines;   /* before and after the JSON */
    const char *text;             /* that has the JSON */
    const char *next_document;    /* NULL after the last */
    size_t next_document_line;
    bool repeats_keys;

    DEFINE_LIST(drafts, struct draft *) drafts;
    struct index drafts_by_key;
    struct import_options options;
    struct strings notes;
    struct map conditions; /* of all runs */
    const char *host;
    struct timestamp time;
    enum { DATE_MISSING, DATE_UNREADABLE, DATE_KNOWN } date;
    /* Optional: corrects figures that do not mean what the tool calls them. It gets the finished
     * runs after their digest was made, so that a correction never makes a known file look new.
     * It must replace their lists and not change the items. */
    void (*correct)(struct reading *reading, struct runs runs);
};

/* Starts a run that is done. Fails with NULL when the file has too many. */
struct draft *reading_add_run(struct reading *reading, const char *name);
/* The same, except that it gives the earlier run if there is one with that key. */
struct draft *reading_find_run(struct reading *reading, const char *key, const char *name);
void draft_fail(struct draft *draft, const char *reason);
/* Adds to its name, and to its title if it has one. */
void draft_extend_name(struct draft *draft, const char *ending);
/* The warning is not copied. */
void draft_warn(struct draft *draft, const char *warning);
void draft_add_sample(struct draft *draft, double nanoseconds);
/* A counter's value in the next sample. NaN is ignored. */
void draft_add_figure(struct draft *draft, const char *name, double value);
/* A counter's value for the whole run. The median of its figures replaces it, if it has any. */
void draft_set_counter(struct draft *draft, const char *name, double value);
/* Keeps a line that is no result as a note, unless there are many notes already. */
void reading_note_other_line(struct reading *reading, const char *what, const char *line);
/* These two take the text as the file has it, and ignore NULL. */
void reading_set_version(struct reading *reading, const char *version);
void reading_set_time(struct reading *reading, const char *text);
/* Works out the summary, the counters and the warnings. The run must have its final name. */
void reading_finish_run(struct reading *reading, struct draft *draft);

/* Names the line on which `object` starts. Returns -1. */
int reading_refuse(const struct reading *reading, const json_t *object, const char *cause);
/* Fails, naming `what` and the line of `object`, unless the number can be a time. */
int reading_check_time(struct reading *reading, const json_t *object, const char *what, double ns);
/* The same two for a line of text. */
int reading_refuse_line(const struct reading *reading, size_t line, const char *cause);
int reading_check_time_at(struct reading *reading, size_t line, const char *what, double ns);
/* NULL, or a sentence on why the number cannot be a time. */
const char *reading_time_flaw(struct arena *arena, const char *what, double ns);
/* Whether a line has `start` after its indentation, and `part` after that. Lines of JSON do not
 * count. */
bool reading_has_line(const char *text, const char *start, const char *part);
/* Adds " KEY=VALUE" to a name. */
void reading_add_parameter(struct text *name, const char *key, const json_t *value);
/* Also reads a number in quotes. NaN for anything else. */
double reading_number(const json_t *value);
double reading_member(const json_t *object, const char *key);
/* The first value at a path such as "stats>mean", or NULL. The step "*" is any item of a list, "%"
 * any member of an object, and "a+b" the member b of an object that has a too. "|" separates paths
 * to try in turn, and an empty last one is the value itself. Accepts NULL for both. */
const json_t *reading_find(const json_t *value, const char *paths);
/* NaN for a unit that is not one of time. */
double reading_nanoseconds_per(const char *unit);

/* Where the JSON starts, or NULL. */
const char *lenient_json_find_start(const char *text);
/* NaN and Infinity become null, and every number a real. `repeats` allows a key twice in one
 * object. The caller releases `reading->json` even after a failure. */
int lenient_json_parse(struct reading *reading, const char *text, const char *start, bool repeats);
/* Replaces `reading->json` by the next document. */
int lenient_json_parse_next(struct reading *reading);
int lenient_json_refuse_second(const struct reading *reading, size_t line);
size_t lenient_json_line_of(const struct reading *reading, const json_t *object);
