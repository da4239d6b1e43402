/* One request on its way through a handler. */
#pragma once

#include "base/numbers.h"
#include "formats/report.h"
#include "http/access.h"
#include "hub/lab.h"
#include "model/metric.h"

#define API_PREFIX "/api/v1"
#define META_PREFIX "meta."
#define WHOLE_LAB "*"

/* The forms that a reply can take. A set of them has a bit for each. */
enum format {
    FORMAT_JSON,
    FORMAT_TEXT,
    FORMAT_MARKDOWN,
    FORMAT_JSON_LINES,
    FORMAT_CSV,
    FORMAT_GO,
    FORMAT_FOLDED,
    FORMAT_HTML
};
#define FORMAT_COUNT (FORMAT_HTML + 1)
#define FORMATS_USUAL (1U << FORMAT_JSON | 1U << FORMAT_TEXT)

extern const struct format_type {
    const char *name;
    const char *media_type;
    const char *content_type;
} formats[FORMAT_COUNT];

/* What handlers work with. Every part is safe to use from any thread. */
struct service {
    struct store *store;
    const struct lab *lab;
    const char *own_name; /* of this machine */
    const char *prefix;   /* of every path, as clients see it; empty without a proxy */
};

struct call;
/* Fills the reply and returns 0, or fills the error and returns -1. */
typedef int call_step(struct call *call);
/* Writes a reply's record as text for a person. */
typedef void text_form(struct text *out, const void *record);

enum route_flag {
    ROUTE_INSTANT = 1 << 0,    /* never blocks, so it runs on the loop however busy the pool is */
    ROUTE_EVENTS = 1 << 1,     /* sends server-sent events in place of JSON */
    ROUTE_META = 1 << 2,       /* takes meta.KEY */
    ROUTE_REPEATABLE = 1 << 3, /* honours Idempotency-Key */
    ROUTE_HEARTBEAT = 1 << 4,  /* these two have lanes of their own */
    ROUTE_IMPORT = 1 << 5,
};

struct endpoint {
    const char *method;
    const char *pattern; /* ID stands for one segment */
    call_step *handler;
    enum role role;
    const char *summary;
    const char *parameters;            /* beside `format`; separated by spaces */
    const struct page_source *list;    /* a list checks its own parameters */
    const char *body;                  /* the name of a schema in schema/openapi.json */
    const struct record_type *reply;   /* of a 200; a list in JSON needs none */
    const struct record_type *created; /* of a 201 */
    text_form *as_text; /* for call_show(), or for call_list(), which gives it a `struct page` */
    void (*remove)(struct db *db, const char *id); /* for call_delete() */
    unsigned formats;                              /* 0 for the usual */
    unsigned flags;
    int64_t largest_body; /* from a client that has the role; 0 for the usual */
};

struct call {
    const struct service *service;
    const struct http_request *request;
    const char *path;             /* without a proxy's prefix */
    const struct endpoint *route; /* NULL outside the API */
    const char *session;          /* of an agent; empty without one */
    const char *allocation;       /* of the request's credential, or NULL */
    unsigned roles;               /* as access_roles_of() gives them */
    const char *id;               /* the part of the path that names a resource */
    enum format format;
    struct http_reply reply;
    struct error error;
    struct arena *arena;         /* emptied after each step, so that a long call does not grow */
    struct arena *lasting_arena; /* lives as long as the call */

    /* To wait, a step sets `next` and `subject`, a job, a machine or WHOLE_LAB. The next step runs
     * at once, and again each time that it sets `next` again: when the subject's state changes, at
     * the deadline, and for a stream on any progress. */
    call_step *next;
    struct id subject;
    int64_t deadline_ns; /* on the steady clock */
    bool streams;        /* each step's body is sent as it comes */
    bool downloads;      /* a stream without a subject, whose steps wait for the client to read */
    struct db *db;       /* the open transaction, which ends with the call at the latest */
    struct text sent;    /* for a stream to remember what it said last */
    void *memory;        /* a struct of the handler's own in `lasting_arena`, for its next steps */
    int64_t write_patience_ns; /* for store_write_soon() */
    int64_t longest_delay_ns;  /* of other calls that wait for a thread; only for ROUTE_INSTANT */
    bool abandoned;            /* the client has gone */
    bool last_chance;          /* that, or the deadline has passed, or the daemon is stopping */
};

/* Frees all that the call holds, and empties its arenas. */
void call_fini(struct call *call);

/* One transaction at a time, whose results go into the step's arena. */
struct db *call_begin_read(struct call *call);
struct db *call_begin_write(struct call *call);
int call_commit(struct call *call);

bool call_has_role(const struct call *call, enum role role);
/* NULL when it is absent. */
const char *call_parameter(const struct call *call, const char *name);
/* The same, but an empty one, as a template leaves it, counts as absent. */
const char *call_filled_parameter(const struct call *call, const char *name);
/* The meta.KEY parameters, by KEY. */
struct map call_meta(const struct call *call);
/* Fails with "did you mean" unless `word` is known. */
int call_check_word(struct call *call, const char *field, const char *word, const char *what,
                    struct strings known);
/* A misspelt filter would otherwise look like a full list. */
int call_check_parameters(struct call *call);
/* By `format=`, else by Accept, else the first that the route offers. */
int call_read_format(struct call *call);
/* NULL on failure. */
const struct metric *call_read_metric(struct call *call);
/* One name, several with commas, or `all`. */
int call_read_metrics(struct call *call, struct metric_choice *choice);
/* Separated by commas; a backslash keeps the next character as it is. */
struct strings call_read_list(const struct call *call, const char *name);
/* 1, 0, true or false. Without a value it is true. */
int call_read_flag(struct call *call, const char *name, bool *flag);
/* Leaves `time` as it is when the parameter is absent. */
int call_read_time(struct call *call, const char *name, struct timestamp *time);
int call_read_dry_run(struct call *call, bool *dry);
/* Sets the deadline from `wait`, or else from `fallback_ns`. */
int call_read_wait(struct call *call, int64_t fallback_ns);

/* Reads the body, a JSON object, into the step's arena. Unless `members` is NULL, the object may
 * have no others than these, which are separated by spaces. */
int call_read_map(struct call *call, const char *members, struct map *body);

/* Makes the reply a 201, with its Location. */
void call_created(struct call *call, const char *collection, const char *id);

/* Sets the status and the content type, and gives the body, for a handler that writes its own. */
struct text *call_begin_reply(struct call *call);
/* The same for text, Markdown or HTML. */
struct report call_begin_report(struct call *call);
/* Answers with the record in the call's format. Without a text form, text is indented JSON. */
int call_reply(struct call *call, const struct record_type *type, const void *record,
               text_form *as_text);
/* The same for a schema, which is JSON by nature. Consumes `document`. */
int call_reply_json(struct call *call, struct json_t *document);

/* Ends the transaction, and answers with a record of the route's type. */
int call_show(struct call *call, const void *record);
/* Whole handlers, which do what the route's entry says. */
call_step call_list, call_delete;

/* Reads `limit` and `cursor`. */
int call_read_position(struct call *call, struct page_request *position, int64_t max_limit);
/* Reads a page of the route's list. Without a position, it takes that of the request. */
int call_read_page(struct call *call, const struct page_request *position, struct page *page);

/* The names of an enum's values, without the one for null. */
struct strings choice_names(struct arena *arena, const char *const *choices);
unsigned route_formats(const struct endpoint *route);
struct strings route_format_names(struct arena *arena, const struct endpoint *route);
