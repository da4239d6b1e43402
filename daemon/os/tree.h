/* Runs a user's command with all that it starts, under limits, and accounts for the whole tree of
 * processes. The calling process must have no other children. */
#pragma once

#include "os/os.h"

struct tree_limits {
    int64_t time_ns;
    int64_t memory_bytes;
    int64_t processes; /* threads count too */
    int64_t disk_bytes;
    int64_t output_bytes;
    struct strings folders; /* whose content counts against `disk_bytes` */
    int64_t used_bytes;     /* about what they hold at the start */
    bool in_sandbox;        /* the caller is the first process of its own namespaces */
};

struct tree_command {
    struct strings arguments; /* the first is the program's path */
    struct strings variables; /* its whole environment */
    int output_fd;            /* gets its standard output, or is -1 */
};

enum tree_limit {
    TREE_WITHIN_LIMITS,
    TREE_TIME,
    TREE_MEMORY,
    TREE_PROCESSES,
    TREE_DISK,
    TREE_OUTPUT
};

enum { TREE_TAIL_SIZE = 4096 };

struct tree_outcome {
    enum tree_limit passed;
    int code; /* these two are as in a `struct process_exit` */
    int signal;
    bool left_processes; /* they were killed */
    int64_t elapsed_ns;  /* until the first process ended */
    int64_t peak_bytes;
    int64_t read_bytes; /* from block devices */
    int64_t write_bytes;
    struct cpu_usage cpu;
    char tail[TREE_TAIL_SIZE + 1]; /* the end of what it printed on both streams */
};

/* Why this system cannot, or NULL. */
const char *tree_obstacle(void);
/* Nothing of the tree is left when this returns. It needs self_adopt_orphans(). */
int tree_run(const struct tree_command *command, const struct tree_limits *limits,
             struct tree_outcome *outcome);

/* The paths that match a pattern of the shell's, for a sandbox to show. */
struct strings tree_match_paths(struct arena *arena, const char *pattern);

/* Makes this process the parent of any descendant whose own parent ends, and keeps its descendants
 * from looking into it. */
void self_adopt_orphans(void);
/* Kills and reaps them all, unless one is stuck for seconds. Returns whether any was alive. */
bool self_kill_descendants(void);
