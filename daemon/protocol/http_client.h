/* Sends JSON with libcurl, and keeps the connection. A client belongs to one thread at a time. */
#pragma once

#include "model/record.h"
#include "os/os.h"

struct http_client;

struct http_post {
    const char *url;
    struct strings headers; /* each is "NAME: VALUE" */
    const char *body;       /* JSON, as text_add_record() writes it */
    int64_t patience_ns;    /* for which nothing may move, in either direction */
    const struct cancel_token *cancel;
    const struct record_type *answer_type; /* optional */
    const int *download_fd;                /* optional: gets the body of a success */
};

struct http_answer {
    long status;            /* 0 when there was none */
    void *record;           /* of the answer_type; NULL unless the body is a JSON object */
    bool hung_up;           /* the server closed the connection without a word */
    int64_t retry_after_ns; /* from that header, and at most a day; else 0 */
};

/* Call it once, before there are threads. */
void http_client_set_up(void);
/* The optional `ca_file` is trusted beside the system's authorities. A `direct` client ignores the
 * environment's proxy. */
struct http_client *http_client_create(const char *ca_file, bool direct);
void http_client_destroy(struct http_client *client);

/* Fails unless the status is 2xx. ERROR_BUSY means that it is worth trying again unchanged. The
 * message never holds the address, which may be a secret. */
int http_client_post(struct arena *arena, struct http_client *client, const struct http_post *post,
                     struct http_answer *answer, struct error *error);

/* One part of an http or https address; NULL when it is not such an address. */
char *http_url_host(struct arena *arena, const char *url);
char *http_url_path(struct arena *arena, const char *url);
