/* One request on its way through a handler. */
#pragma once

#include "api/format.h"
#include "base/random.h"
#include "hub/lab.h"
#include "model/metric.h"
#include "store/page.h"

#define API_PREFIX "/api/v1"
#define META_PREFIX "meta."
#define WHOLE_LAB "*"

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

struct call {
    const struct service *service;
    const struct http_request *request;
    const char *path;     /* without a proxy's prefix */
    struct id allocation; /* of the request's credential, if it has one */
    unsigned roles;       /* as access_roles_of() gives them */
    const char *id;       /* the part of the path that names a resource */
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
    struct db *snapshot; /* a read transaction, which ends with the call */
    struct text sent;    /* for a stream to remember what it said last */
    void *memory;        /* a struct of the handler's own in `lasting_arena`, for its next steps */
    bool abandoned;      /* the client has gone */
    bool last_chance;    /* that, or the deadline has passed, or the daemon is stopping */
};

/* Frees all that the call holds, and empties its arenas. */
void call_fini(struct call *call);

/* These two give NULL for one that is absent. A header's name is in lower case. */
const char *call_parameter(const struct call *call, const char *name);
const char *call_header(const struct call *call, const char *name);
/* All the parameters, as text. */
struct map call_parameters(const struct call *call);
/* The meta.KEY parameters, by KEY. */
struct map call_meta(const struct call *call);
/* Fails with "did you mean" unless `word` is among `words`, which are separated by spaces. */
int call_check_word(struct call *call, const char *field, const char *word, const char *what,
                    const char *words);
/* NULL on failure. */
const struct metric *call_read_metric(struct call *call);
/* Leaves `unix_ms` as it is when the parameter is absent. */
int call_read_time(struct call *call, const char *name, int64_t *unix_ms);
int call_read_dry_run(struct call *call, bool *dry);
/* Sets the deadline from `wait`, or else from `fallback_ns`. */
int call_read_wait(struct call *call, int64_t fallback_ns);

/* Reads the body, a JSON object, into the step's arena. Unless `members` is NULL, the object may
 * have no others than these, which are separated by spaces. */
int call_read_map(struct call *call, const char *members, struct map *body);
/* The same into a record, ignoring unknown members. It fails only when the body is no JSON object.
 * `flaw` gets the result of record_from_json(), for the handler to put into words. */
int call_read_record(struct call *call, const struct record_type *type, void *record,
                     const char **flaw);

/* Makes the reply a 201, with its Location. */
void call_created(struct call *call, const char *collection, const char *id);
/* Makes the reply a file of that name, in the call's format. */
void call_begin_download(struct call *call, const char *name);
/* Sets the status and the content type, and gives the body, for a handler that writes its own. */
struct text *call_begin_reply(struct call *call);
/* Answers with the record in the call's format. Without a text form, text is indented JSON. */
int call_reply(struct call *call, const struct record_type *type, const void *record,
               text_form *as_text);
/* The same for a schema, which is JSON by nature. Consumes `document`. */
int call_reply_json(struct call *call, struct json_t *document);

/* These three are whole handlers. A list's text form is given a `struct page`. */
int call_list(struct call *call, const struct page_source *source, text_form *as_text);
/* `find` takes the transaction and the id, and gives a pointer to a record of `type`. */
#define CALL_SHOW(call, type, find, as_text)                                                       \
    ({                                                                                             \
        struct db *shown_db = store_read((call)->service->store, (call)->arena);                   \
        const void *shown = find(shown_db, (call)->id);                                            \
        store_end(shown_db, &(call)->error) ? -1 : call_reply(call, type, shown, as_text);         \
    })
int call_delete(struct call *call, void (*remove)(struct db *db, const char *id));

/* The names of an enum's values, without the one for null. */
struct strings choice_names(struct arena *arena, const char *const *choices);
/* The first half of call_list(). */
int call_read_page(struct call *call, const struct page_source *source, struct page *page);
/* The two halves of that: `limit` and `cursor`, and the rest. */
int call_read_position(struct call *call, struct page_request *position, int64_t max_limit);
int call_read_page_at(struct call *call, const struct page_source *source,
                      struct page_request position, struct page *page);
