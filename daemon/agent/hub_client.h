/* An agent's requests to its hub. Progress and results go from a thread of their own, so that no
 * job waits for the network. */
#pragma once

#include "agent/spool.h"
#include "protocol/agent_protocol.h"
#include "protocol/http_client.h"
#include "protocol/tokens.h"

struct hub_address {
    const char *url;
    const char *ca_file;    /* optional */
    const char *token_file; /* optional */
};

struct hub_client {
    struct hub_address address;
    struct secret session; /* of this process */
    _Atomic int64_t lease_ns;
    struct http_client *connection;
    struct spool spool;

    /* Wake it when there is a new result, or the hub is back. It alone uses the next three. */
    struct ticker sender;
    struct http_client *sender_connection;
    int64_t pause_ns;
    int64_t next_progress_ns;

    pthread_mutex_t lock;          /* of the rest */
    char token[LONGEST_TOKEN + 1]; /* empty without a token file */
    struct arena arena;
    struct progress_request *unsent; /* NULL when there is none */
};

enum hub_route { HUB_JOIN, HUB_POLL, HUB_PROGRESS, HUB_RESULT, HUB_LEAVE, HUB_MEET, HUB_SOURCE };

/* The first agent's token of a file, or NULL. */
const char *agent_token_load(struct arena *arena, const char *path, struct error *error);

/* Needs fini either way. The address's strings outlive the client. */
int hub_client_init(struct hub_client *hub, struct hub_address address, const char *state_dir,
                    struct error *error);
void hub_client_fini(struct hub_client *hub);
/* Reads the token file again. A bad one changes nothing. */
int hub_client_reload(struct hub_client *hub, struct error *error);

/* Sends the route's request and gives its answer, such as a `struct poll_answer`, or
 * NULL. Apart from the sender, one thread at a time may call it. */
void *hub_client_post(struct arena *arena, struct hub_client *hub, enum hub_route route,
                      const void *request, const struct cancel_token *cancel, struct error *error);
/* The `meet` of struct slots_options, for any thread. */
struct group_start hub_client_meet(struct arena *arena, struct hub_client *hub,
                                   struct arrival arrival, const struct cancel_token *cancel);
/* Writes a commit's archive to `path`, and tries again while the hub is away. For any thread. */
int hub_client_fetch(struct hub_client *hub, struct source_request request, const char *path,
                     const struct cancel_token *cancel, struct error *error);
/* How long to wait before trying again, after `pause_ns` the time before. */
int64_t hub_client_longer_pause(const struct hub_client *hub, int64_t pause_ns);
/* Only a job's latest progress is sent, at most once a second. */
void hub_client_report(struct hub_client *hub, struct progress_report report);
