/* An agent's requests to its hub. Each thread brings its own client; the rest is shared. */
#pragma once

#include "base/secret.h"
#include "http/client.h"

#include <pthread.h>

struct uplink {
    const char *url;
    const char *ca_file;
    const char *token_file;
    struct secret session; /* of this process */
    _Atomic int64_t lease_ns;
    pthread_mutex_t lock;
    json_t *headers; /* replaced, never changed */
};

/* `options` are the daemon's, and outlive the uplink. */
int uplink_init(struct uplink *uplink, const json_t *options, struct error *error);
void uplink_fini(struct uplink *uplink);
/* Reads the token file again. A bad one changes nothing. */
int uplink_reload(struct uplink *uplink, struct error *error);

struct http_client *uplink_connect(const struct uplink *uplink);
/* To /agent/ROUTE. Takes `body`, and gives the answer or NULL. */
json_t *uplink_post(struct uplink *uplink, struct http_client *client, const char *route,
                    json_t *body, const struct halt *halt, struct error *error);
/* How long to wait before trying again, after `pause_ns` the time before. */
int64_t uplink_longer_pause(const struct uplink *uplink, int64_t pause_ns);
