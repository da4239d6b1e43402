/* The machines of a lab, what each can run, and the routes that say where a job may go. */
#pragma once

#include "model/record.h"

/* The names that a spec may use on a machine. */
struct offers {
    const char *os; /* NULL from an agent of the first release */
    struct strings targets;
    struct strings runtimes;
    struct strings corpora;
    struct strings working_runtimes;
    struct map runtime_kinds; /* of those whose names do not say it */
    struct strings projects;  /* those whose code it may run; "*" stands for all */
    struct strings settings;  /* the optional ones that it knows */
};

struct unavailable_strategy {
    const char *workload;
    const char *strategy;
    const char *reason;
};
DEFINE_LIST(unavailable_strategies, struct unavailable_strategy);

struct runtime_status {
    const char *name;
    const char *kind;
    bool available;
    const char *reason;
    const char *version;
    struct map versions;
    struct unavailable_strategies unavailable;
};
DEFINE_LIST(runtime_statuses, struct runtime_status);

/* Why the runtime cannot run a workload's strategy, or NULL. Accepts a NULL status. */
const char *runtime_status_obstacle(const struct runtime_status *status, const char *workload,
                                    const char *strategy);

/* "linux", "windows" or "macos" for a tag such as "win11-ssd", and NULL when it names none or two.
 */
const char *system_named_by(const char *tag);
const char *offers_system(const struct offers *offers);

/* A machine as it presents itself to its hub. */
struct host_report {
    const char *id;
    const char *name;
    const char *version;
    struct strings platforms;
    int64_t workers;
    struct map description; /* its hardware, its system and the disks of its targets */
    struct runtime_statuses runtimes;
    struct offers offers;
};

enum machine_kind {
    MACHINE_KIND_HUB,
    MACHINE_KIND_AGENT,
    MACHINE_KIND_SLURM,    /* a node that Slurm lends for one job at a time */
    MACHINE_KIND_IMPORTED, /* known only from imports; it gets no jobs until it joins */
};

enum machine_state {
    MACHINE_IDLE,
    MACHINE_BUSY,
    MACHINE_DRAINED,
    MACHINE_OFFLINE,
    MACHINE_RETIRED,
    MACHINE_IMPORTED,
};

struct machine {
    const char *id;
    const char *name;
    enum machine_state state;
    enum machine_kind kind;
    const char *version;
    int64_t workers;
    bool drained;
    int64_t offline_since;
    struct strings jobs;
    struct strings platforms;
    struct offers offers;
    struct runtime_statuses runtimes;
    struct map description;

    /* Clients do not see the rest. */
    int64_t seq; /* its row in the store */
    bool retired;
    bool exclusive;             /* one of its jobs wants the machine to itself */
    int64_t turn;               /* the machine with the lowest has waited longest for a job */
    const char *own_name;       /* what it calls itself; a rename lasts until this changes */
    const char *key_digest;     /* of the machine's secret */
    const char *session_digest; /* of the secret of its agent's present process */
    const char *instance;       /* differs after a reboot, and in a copy of a state directory */
};
DEFINE_LIST(machines, struct machine);

/* Where a job may go. A field that is NULL or false does not narrow the choice. */
struct route {
    struct strings targets; /* these three are the names that its cases use, in sorted order */
    struct strings corpora;
    struct strings runtimes;
    const char *project; /* whose code it runs */
    const char *platform;
    bool slurm;          /* Slurm chooses the machine */
    bool by_system;      /* no machine has the platform as a tag, so it names their system */
    bool or_hub;         /* the lab has no tags, so the platform is only a label */
    const char *machine; /* the id of the only machine */
    const char *node;    /* the only Slurm node */
    const char *turns;   /* the id of the parent whose children run one at a time */
    const char *group;   /* the id of the parent whose children run together */
};
DEFINE_LIST(routes, struct route);

extern const struct record_type unavailable_strategy_type, runtime_status_type, host_report_type,
    machine_type, route_type;
extern const char *const machine_state_names[];
