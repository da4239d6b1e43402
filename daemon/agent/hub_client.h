/* An agent's requests to its hub. Each thread brings its own client; the rest is shared. */
#pragma once

#include "base/secret.h"
#include "protocol/http_client.h"

#include <pthread.h>

struct hub_client {
    const char *url;
    const char *ca_file;
    const char *token_file;
    struct secret session; /* of this process */
    _Atomic int64_t lease_ns;
    pthread_mutex_t lock;
    json_t *headers; /* replaced, never changed */
};

/* `options` are the daemon's, and outlive the hub client. */
int hub_client_init(struct hub_client *hub_client, const json_t *options, struct error *error);
void hub_client_fini(struct hub_client *hub_client);
/* Reads the token file again. A bad one changes nothing. */
int hub_client_reload(struct hub_client *hub_client, struct error *error);

struct http_client *hub_client_connect(const struct hub_client *hub_client);
/* To /agent/ROUTE. Takes `body`, and gives the answer or NULL. */
json_t *hub_client_post(struct hub_client *hub_client, struct http_client *client,
                        const char *route, json_t *body, const struct cancel_token *cancel,
                        struct error *error);
/* How long to wait before trying again, after `pause_ns` the time before. */
int64_t hub_client_longer_pause(const struct hub_client *hub_client, int64_t pause_ns);
