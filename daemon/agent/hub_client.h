/* An agent's requests to its hub. Each thread brings its own connection; the rest is shared. */
#pragma once

#include "base/secret.h"
#include "protocol/agent_protocol.h"
#include "protocol/http_client.h"

#include <pthread.h>

struct hub_address {
    const char *url;
    const char *ca_file;    /* optional */
    const char *token_file; /* optional */
};

struct hub_client {
    struct hub_address address;
    struct secret session; /* of this process */
    _Atomic int64_t lease_ns;
    pthread_mutex_t lock;
    char *token;
};

enum hub_route { HUB_JOIN, HUB_POLL, HUB_PROGRESS, HUB_RESULT, HUB_LEAVE };

/* The first agent's token of a file, or NULL. */
const char *agent_token_load(struct arena *arena, const char *path, struct error *error);

/* The address's strings outlive the client. */
int hub_client_init(struct hub_client *hub, struct hub_address address, struct error *error);
void hub_client_fini(struct hub_client *hub);
/* Reads the token file again. A bad one changes nothing. */
int hub_client_reload(struct hub_client *hub, struct error *error);

struct http_client *hub_client_connect(const struct hub_client *hub);
/* Sends a body from message_format(). Gives the route's answer, such as a `struct poll_answer`, or
 * NULL. */
void *hub_client_post(struct arena *arena, struct hub_client *hub, struct http_client *connection,
                      enum hub_route route, const char *body, const struct cancel_token *cancel,
                      struct error *error);
/* How long to wait before trying again, after `pause_ns` the time before. */
int64_t hub_client_longer_pause(const struct hub_client *hub, int64_t pause_ns);
