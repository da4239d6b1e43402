/* The messages between a hub and an agent; docs/agent-protocol.md has the rest. A result is a
 * `struct job_result`. */
#pragma once

#include "model/job.h"
#include "model/machine.h"

/* Goes up only when an agent of an earlier release could no longer be served. */
#define AGENT_PROTOCOL "1"
#define AGENT_PROTOCOL_HEADER "benchd-protocol"
#define AGENT_SESSION_HEADER "benchd-session"

struct join_request {
    struct attempts holding;
    const char *key;
    struct host_report host;
    const char *instance;
    bool rejoins;
};

/* The body of a poll, and of a leave. */
struct holding_request {
    struct attempts holding;
};

struct progress_report {
    struct attempt attempt;
    struct progress progress;
};
DEFINE_LIST(progress_reports, struct progress_report);

struct progress_request {
    struct progress_reports jobs;
};

/* Its answer is a tar archive. */
struct source_request {
    struct attempt attempt;
    const char *commit;
};

/* Every answer starts with this, and most are nothing more. */
struct hub_answer {
    int64_t lease_ms;
};

struct join_answer {
    struct hub_answer common;
    const char *id;
    const char *name;
    const char *version;
    bool one_job;
};

struct poll_answer {
    struct hub_answer common;
    struct orders orders;
};

/* The answer to a `struct arrival`. */
struct meet_answer {
    struct hub_answer common;
    int64_t now_ns;           /* by the hub's steady clock, as the start is */
    struct group_start start; /* its time is 0 when the agent is to ask again */
};

extern const struct record_type join_request_type, holding_request_type, progress_request_type,
    source_request_type, hub_answer_type, join_answer_type, poll_answer_type, meet_answer_type;

char *message_format(struct arena *arena, const struct record_type *type, const void *record);
/* Reads a message from a file of any size. Gives its text too, or NULL when it is not JSON. */
char *message_load(struct arena *arena, const struct record_type *type, void *record,
                   const char *path);
