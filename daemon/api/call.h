/* One request on its way through a handler. */
#pragma once

#include "api/format.h"
#include "api/service.h"
#include "base/random.h"
#include "http/message.h"
#include "model/record.h"
#include "store/page.h"

#define API_PREFIX "/api/v1"
#define META_PREFIX "meta."
#define WHOLE_LAB "*"

struct call;
/* Fills the reply and returns 0, or fills the error and returns -1. */
typedef int call_step(struct call *call);
/* Writes a reply's record as text for a person. */
typedef void text_form_typed(struct text *out, const void *record);
typedef void text_form(struct text *out, const json_t *value); /* BRIDGE */

struct call {
    const struct service *service;
    const struct http_request *request;
    const char *path;     /* less a proxy's prefix */
    struct id allocation; /* of the request's credential, if it has one */
    unsigned roles;       /* as access_roles_of() gives them */
    char *id;             /* the part of the path that names a resource */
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
    void *memory_typed;  /* a struct of the handler's own in `lasting_arena`, for its next steps */
    json_t *memory;      /* BRIDGE */
    bool abandoned;      /* the client has gone */
    bool last_chance;    /* that, or the deadline has passed, or the daemon is stopping */
};

/* NULL when absent. */
const char *call_parameter(const struct call *call, const char *name);
/* NULL when absent. The name is in lower case. */
const char *call_header(const struct call *call, const char *name);
/* All the parameters, as text. */
struct map call_parameters(const struct call *call);
/* The meta.KEY parameters, by KEY. */
struct map call_meta(const struct call *call);
json_t *call_dup_meta(const struct call *call); /* BRIDGE */
/* Fails with "did you mean" unless `word` is among `words`, which are separated by spaces. */
int call_check_word(struct call *call, const char *field, const char *word, const char *what,
                    const char *words);
/* NULL on failure. */
const char *call_read_metric(struct call *call);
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
json_t *call_read_body(struct call *call);                        /* BRIDGE */
json_t *call_read_object(struct call *call, const char *members); /* BRIDGE */

/* Makes the reply a 201, with its Location. */
void call_created(struct call *call, const char *collection, const char *id);
/* Makes the reply a file of that name, in the call's format. */
void call_begin_download(struct call *call, const char *name);
/* Answers with the record in the call's format. Without a text form, text is indented JSON. */
int call_reply_typed(struct call *call, const struct record_type *type, const void *record,
                     text_form_typed *as_text);
/* Sets the status and the content type, and gives the body, for a handler that writes its own. */
struct text *call_begin_reply(struct call *call);
/* BRIDGE */
int call_reply(struct call *call, json_t *value, text_form *as_text);
/* These three are whole handlers. */
int call_list(struct call *call, const struct page_source *source, text_form *as_text);
int call_show(struct call *call, json_t *(*find)(struct db *db, const char *id),
              text_form *as_text);
int call_delete(struct call *call, void (*remove)(struct db *db, const char *id));
/* The first half of call_list(). */
json_t *call_read_page(struct call *call, const struct page_source *source);
/* The two halves of that: `limit` and `cursor`, and the rest. */
int call_read_position(struct call *call, struct page_request *page, int64_t most);
json_t *call_read_page_at(struct call *call, const struct page_source *source,
                          struct page_request position);
