#include "hub/slurm.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "hub/lifecycle.h"
#include "hub/submission.h"
#include "protocol/credential.h"
#include "protocol/tokens.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* On top of max_duration: to start, and to deliver the result. */
#define TIME_TO_SPARE (10 * MINUTE)
/* Slurm's administrators ask that it is not polled more often. */
#define MAX_PAUSE (5 * SECOND)

/* Enough to keep a cluster busy, and within the usual limits on one user's jobs. */
enum { MAX_OPEN = 200 };

/* `phrases` are separated by commas. */
static bool mentions_any(const char *text, const char *phrases)
{
    LOCAL_ARENA(arena);
    for (char *rest = arena_strdup(&arena, phrases); rest;)
        if (strcasestr(text, strsep(&rest, ",")))
            return true;
    return false;
}

/* Slurm's words for a failure that may pass, and for a job that has ended. */
static const char passing_failures[] = "unable to contact,timed out,connect failure,temporarily,"
                                       "SubmitJob,zero bytes,munge,authentication,standby mode";
static const char end_states[] =
    "COMPLETED,CANCELLED,FAILED,TIMEOUT,NODE_FAIL,PREEMPTED,OUT_OF_MEMORY,BOOT_FAIL,DEADLINE";

/* The reasons for which a job stays pending until somebody changes it or the cluster. The first
 * pattern that matches counts. Limits on all of a user's jobs together pass, so they are not here.
 */
static const struct {
    const char *patterns;
    const char *remedy;
} lasting_reasons[] = {
    {"PartitionTimeLimit *MaxWallDurationPerJobLimit *Max*MinutesPerJob*",
     "it asks for max_duration plus 10 minutes, so give a shorter max_duration"},
    {"MaxMemPerLimit *MaxMem*PerJob *MaxMem*PerNode",
     "it asks for too much memory, so start the hub with a lower SBATCH_MEM_PER_NODE"},
    {"BadConstraints", "no node meets the constraint, so check the hub's key slurm"},
    {"InvalidAccount AccountNotAllowed", "start the hub with another SBATCH_ACCOUNT"},
    {"InvalidQOS QOSNotAllowed", "start the hub with another SBATCH_QOS"},
    {"PartitionConfig PartitionNodeLimit PartitionM??Nodes",
     "the partition cannot give it one whole node, so check the hub's key slurm"},
    {"*Max*PerJob *Max*PerJobLimit *Max*PerNode QOSMin*",
     "one whole node is outside the limits of its account or QOS, which SBATCH_ACCOUNT and "
     "SBATCH_QOS choose"},
};

static const char *remedy_for(struct arena *arena, const char *reason)
{
    for (size_t i = 0; i < COUNT_OF(lasting_reasons); i++) {
        struct strings patterns = strings_from_words(arena, lasting_reasons[i].patterns);
        FOR_EACH (pattern, patterns)
            if (fnmatch(*pattern, reason, 0) == 0)
                return lasting_reasons[i].remedy;
    }
    return NULL;
}

/* Slurm's commands exit with 1 for every failure, so only their words tell which ones may pass.
 * ERROR_INVALID means that Slurm refused. After any other failure it is worth trying again. */
static char *run(struct arena *arena, struct strings arguments, const char *input,
                 const struct cancel_token *cancel, struct error *error)
{
    char *output = command_output(arena, arguments, input, MINUTE, cancel, error);
    if (!output && mentions_any(error->detail, passing_failures))
        error->kind = ERROR_BUSY;
    return output;
}

/* The words of a command, and the partition of a place. */
static struct strings command_for(struct arena *arena, const char *command, const char *place)
{
    struct strings arguments = strings_from_words(arena, command);
    strings_add_note(arena, &arguments, "--partition=%.*s", (int)strcspn(place, ":"), place);
    return arguments;
}

static const char *constraint_of(const char *place)
{
    const char *colon = strchr(place, ':');
    return colon && colon[1] ? colon + 1 : NULL;
}

static bool meets(struct arena *arena, const char *features, const char *constraint)
{
    const char *listed = arena_printf(arena, ",%s,", features);
    bool either = strchr(constraint, '|');
    /* One feature that is there settles "a|b", and one that is missing settles "a&b". */
    for (char *rest = arena_strdup(arena, constraint), *name; (name = strsep(&rest, "&,|"));)
        if ((strstr(listed, arena_printf(arena, ",%s,", name)) != NULL) == either)
            return either;
    return !either;
}

int slurm_list_nodes(struct arena *arena, const char *place, bool roughly, struct strings *nodes,
                     struct error *error)
{
    const char *constraint = constraint_of(place);
    bool involved = constraint && (strpbrk(constraint, "[]()*") ||
                                   (strchr(constraint, '|') && strpbrk(constraint, "&,")));
    *nodes = (struct strings){0};
    if (involved && !roughly)
        return error_at(error, ERROR_INVALID, "machines",
                        "The constraint %s is too involved to list its nodes; name them.",
                        constraint);
    struct strings arguments = command_for(arena, "sinfo --noheader --Node --format=%N|%f", place);
    char *output = run(arena, arguments, NULL, NULL, error);
    for (char *rest = output, *line; (line = strsep(&rest, "\n"));) {
        const char *name = strsep(&line, "|");
        if (line && (!constraint || involved || meets(arena, line, constraint)))
            strings_add_note(arena, nodes, "%s", name);
    }
    return output ? 0 : -1;
}

struct slurm_job {
    const char *id;
    const char *state; /* in Slurm's words, such as PENDING */
    const char *reason;
};

/* What one look at Slurm works with. */
struct step {
    struct arena *arena;
    struct slurm_jobs *options;
    const struct lab *lab;
    const struct cancel_token *stop;
    struct machines excluded;
    const struct allocation *allocation; /* the one that is being followed */
    const char *node_states;             /* lines of NODE|STATE, once they were needed */
};

static void commit(struct db *db)
{
    struct error error;
    if (store_end(db, &error))
        log_warning("cannot store what Slurm said. %s", error.detail);
}

static void set_status(const struct step *step, const char *slurm_id, const char *status)
{
    struct db *db = store_write(step->lab->store, step->arena);
    allocations_set_status(db, step->allocation->id, slurm_id, status);
    commit(db);
}

/* Closes the allocation, and leaves its job in `state`. A queued job is tried again. */
static void conclude(const struct step *step, enum job_state state, const char *reason)
{
    struct db *db = store_write(step->lab->store, step->arena);
    if (state == JOB_QUEUED)
        lifecycle_retry(db, queue_find(db, step->allocation->job_id), reason);
    else
        lifecycle_end(db, queue_find(db, step->allocation->job_id), state, reason);
    allocations_close(db, step->allocation->id);
    commit(db);
    ticker_wake(step->lab->slurm_jobs);
}

/* The credential reaches the agent through a here-document, so no command line shows it. */
static const char *make_script(const struct step *step)
{
    struct text script = {0};
    text_addf(&script,
              "#!/bin/sh\nstate=$(mktemp -d) || exit\ntrap 'rm -rf \"$state\"' EXIT\ntrap : TERM\n"
              "%s --state-dir \"$state\" --name \"$SLURMD_NODENAME\" --workers 1 --join ",
              step->options->command);
    text_add_shell_word(&script, step->lab->url);
    text_add(&script, " --token-file /dev/stdin <<'END'\nagent ");
    text_add_credential(&script, step->options->key, step->allocation->id);
    text_add(&script, "\nEND\n");
    return arena_take_text(step->arena, &script);
}

/* Keeps the request away from drained and retired nodes, and fails when that leaves none. Slurm
 * refuses a node that it does not know, so only those that it lists are named. */
static int add_nodes(const struct step *step, const char *place, struct strings *arguments,
                     struct error *error)
{
    const char *wanted = step->allocation->route.node;
    const struct machine *barred = routing_find_node(step->excluded, wanted);
    if (barred)
        return error_set(error, barred->retired ? ERROR_INVALID : ERROR_BUSY, "%s is %s in benchd",
                         wanted, barred->retired ? "retired" : "drained");
    struct strings nodes = {0};
    struct strings excluded = {0};
    if (wanted)
        strings_add_note(step->arena, arguments, "--nodelist=%s", wanted);
    else if (step->excluded.count && slurm_list_nodes(step->arena, place, true, &nodes, error))
        return -1;
    FOR_EACH (node, nodes)
        if (routing_find_node(step->excluded, *node))
            LIST_ADD(step->arena, &excluded, *node);
    if (!excluded.count)
        return 0;
    if (excluded.count == nodes.count)
        return error_set(error, ERROR_BUSY, "all its nodes are drained or retired in benchd");
    strings_add_note(step->arena, arguments, "--exclude=%s",
                     strings_join(step->arena, excluded, ","));
    return 0;
}

/* The command line would win over Slurm's own variables. */
static bool environment_sets_memory(void)
{
    return getenv("SBATCH_MEM_PER_NODE") || getenv("SBATCH_MEM_PER_CPU") ||
           getenv("SBATCH_MEM_PER_GPU");
}

/* Slurm reads this path as a pattern, in which %j is the job's id and %% a percent sign. */
static const char *output_argument(const struct step *step)
{
    struct text argument = {0};
    text_add(&argument, "--output=");
    for (const char *at = step->options->log_directory; *at; at++)
        text_addf(&argument, *at == '%' ? "%%%c" : "%c", *at);
    text_add(&argument, "/benchd-%j.log");
    return arena_take_text(step->arena, &argument);
}

static void submit(const struct step *step, const char *name)
{
    struct arena *arena = step->arena;
    const char *place = map_get_text(step->lab->partitions, step->allocation->route.platform);
    if (!place) {
        conclude(step, JOB_FAILED, "its platform is no longer one of Slurm's");
        return;
    }
    int64_t limit_ns = step->allocation->settings.max_duration_ns + TIME_TO_SPARE;
    /* Each value shares an argument with its flag, so that none can pass for another flag. */
    struct strings arguments =
        command_for(arena, "sbatch --parsable --exclusive --no-requeue --nodes=1", place);
    if (!environment_sets_memory())
        LIST_ADD(arena, &arguments, "--mem=0"); /* all that the node has */
    strings_add_note(arena, &arguments, "--job-name=%s", name);
    LIST_ADD(arena, &arguments, output_argument(step));
    strings_add_note(arena, &arguments, "--time=%" PRId64, divide_up(limit_ns, MINUTE));
    if (constraint_of(place))
        strings_add_note(arena, &arguments, "--constraint=%s", constraint_of(place));
    struct error error;
    char *id = NULL;
    if (add_nodes(step, place, &arguments, &error) == 0)
        id = run(arena, arguments, make_script(step), step->stop, &error);
    if (id)
        id[strspn(id, "0123456789")] = '\0';
    if (!id && error.kind == ERROR_INVALID)
        conclude(step, JOB_FAILED, error.detail);
    else
        set_status(step, id, id ? NULL : error.detail);
}

static void follow_end(const struct step *step, const char *state)
{
    const char *id = step->allocation->slurm_id ? step->allocation->slurm_id : "?";
    bool cancelled = string_is(state, "CANCELLED");
    if (cancelled || string_is(state, "TIMEOUT"))
        conclude(step, cancelled ? JOB_CANCELLED : JOB_FAILED,
                 arena_printf(step->arena, "Slurm job %s ended as %s", id, state));
    else
        conclude(step, JOB_QUEUED,
                 arena_printf(step->arena,
                              "no result came from Slurm (see %s/benchd-%s.log, which ended as %s)",
                              step->options->log_directory, id, state));
}

static bool is_out_of_service(struct step *step, const char *node, const char *reason)
{
    /* The other forms of ReqNodeNotAvail are about a node that is busy or reserved. */
    if (strstr(reason, "UnavailableNodes:") || string_is(reason, "NodeDown"))
        return true;
    /* "... are DOWN, DRAINED or reserved for jobs in higher priority partitions" can be either. */
    if (!strstr(reason, "are DOWN"))
        return false;
    struct arena *arena = step->arena;
    if (!step->node_states) {
        const char *command = "sinfo --noheader --all --Node --format=%N|%T";
        const char *output =
            run(arena, strings_from_words(arena, command), NULL, step->stop, &(struct error){0});
        step->node_states = arena_printf(arena, "\n%s", output ? output : "");
    }
    const char *line = strstr(step->node_states, arena_printf(arena, "\n%s|", node));
    const char *state = line ? strchr(line, '|') : NULL;
    /* A star marks a node that does not respond. */
    return state && mentions_any(arena_printf(arena, "%.*s", (int)strcspn(state, "\n"), state),
                                 "down,drain,fail,inval,future,unknown,*");
}

/* Fails a job that has been pending for long, if waiting longer would not help. */
static void fail_if_stuck(struct step *step, const char *reason)
{
    const char *node = step->allocation->route.node;
    const char *remedy = remedy_for(step->arena, reason);
    const char *why;
    if (remedy)
        why = arena_printf(step->arena, "Slurm will not start it (%s): %s", reason, remedy);
    else if (node && is_out_of_service(step, node, reason))
        why = arena_printf(step->arena, "Slurm's node stays out of service: %s", reason);
    else
        return;
    struct db *db = store_write(step->lab->store, step->arena);
    struct queue_entry *job = queue_find(db, step->allocation->job_id);
    /* Its node may have joined since squeue answered. */
    if (job && job->state == JOB_QUEUED)
        lifecycle_end(db, job, JOB_FAILED, why);
    commit(db);
}

static void follow_active(struct step *step, const struct slurm_job *job)
{
    const struct allocation *allocation = step->allocation;
    const struct lab *lab = step->lab;
    bool pending = string_is(job->state, "PENDING");
    const char *status =
        pending ? arena_printf(step->arena, "%s, %s", job->state, job->reason) : job->state;
    /* An agent gets one lease's time to hand in what it has, and to end by itself. */
    int64_t grace_ms = allocation->machine_seq == NONE ? 0 : lab->lease_ns / MILLISECOND;
    struct error error;
    if (allocation->unwanted_ms >= grace_ms) {
        struct strings arguments = {(const char *[]){"scancel", job->id}, .count = 2};
        if (!run(step->arena, arguments, NULL, step->stop, &error))
            log_warning("%s", error.detail);
    } else if (!string_is(allocation->status, status)) {
        set_status(step, job->id, status);
    } else if (pending && allocation->status_ms >= lab->offline_wait_ns / MILLISECOND) {
        fail_if_stuck(step, job->reason);
    }
}

/* Gives the jobs in the output of squeue, by name. */
static struct index parse_jobs(struct arena *arena, char *output)
{
    struct index jobs = {0};
    for (char *line; (line = strsep(&output, "\n"));) {
        struct slurm_job *job = ARENA_NEW(arena, struct slurm_job, 1);
        job->id = strsep(&line, "|");
        job->state = strsep(&line, "|");
        strsep(&line, "|"); /* its node */
        job->reason = strsep(&line, "|");
        const struct slurm_job *namesake = index_get(&jobs, line);
        if (line && (!namesake || mentions_any(namesake->state, end_states)))
            index_set(arena, &jobs, line, job);
    }
    return jobs;
}

static void follow_all(struct step *step, struct allocations allocations)
{
    struct arena *arena = step->arena;
    struct error error;
    const char *command = "squeue --noheader --me --all --states=all --format=%i|%T|%N|%r|%j";
    char *output = run(arena, strings_from_words(arena, command), NULL, step->stop, &error);
    if (!output && !step->options->complained && !cancel_requested(step->stop))
        log_warning("Slurm does not answer: %s", error.detail);
    step->options->complained = !output;
    struct index jobs = parse_jobs(arena, output);
    FOR_EACH (allocation, allocations) {
        if (cancel_requested(step->stop))
            return;
        step->allocation = allocation;
        const char *name = arena_printf(arena, "benchd-%s-%s", allocation->job_id, allocation->id);
        const struct slurm_job *job = index_get(&jobs, name);
        bool submitted = job || allocation->slurm_id || allocation->machine_seq != NONE;
        if (!output)
            set_status(step, NULL, error.detail);
        else if (job && !mentions_any(job->state, end_states))
            follow_active(step, job);
        else if (submitted || allocation->unwanted_ms >= 0)
            follow_end(step, job ? job->state : "unknown");
        else
            submit(step, name);
    }
}

/* A group asks for all its nodes or for none, and only one group asks at a time. Two could each get
 * some of the nodes, and wait for the rest for ever. */
static void open_allocations(struct db *db)
{
    struct lines lines = queue_lines(db);
    const struct line *oldest = NULL;
    FOR_EACH (line, lines)
        if (line->route.slurm && line->route.group &&
            (!oldest || line->oldest.seq < oldest->oldest.seq))
            oldest = line;
    const char *group = oldest ? allocations_find_group(db) : NULL;
    group = group || !oldest ? group : oldest->route.group;
    FOR_EACH (line, lines)
        if (line->route.slurm && !queue_has_active_child(db, line->route.turns) &&
            (!line->route.group || string_is(line->route.group, group)))
            allocations_open(db, line->route_text, line->route.group ? INT32_MAX : MAX_OPEN);
}

int64_t slurm_jobs_step(void *context, const struct cancel_token *stop)
{
    struct slurm_jobs *slurm_jobs = context;
    const struct lab *lab = slurm_jobs->lab;
    LOCAL_ARENA(arena);
    struct db *db = store_write(lab->store, &arena);
    open_allocations(db);
    struct step step = {&arena, slurm_jobs, lab, stop, .excluded = machines_excluded_nodes(db)};
    struct allocations allocations = allocations_list(db);
    struct error error;
    bool failed = store_end(db, &error);

    bool due = allocations.count && clock_steady_ns() >= slurm_jobs->next_look_ns;
    FOR_EACH (allocation, allocations)
        due |= !allocation->slurm_id && !allocation->status; /* it is new */
    if (due && !failed)
        follow_all(&step, allocations);
    if (due || failed)
        slurm_jobs->next_look_ns = clock_steady_ns() + smaller(lab->lease_ns / 6, MAX_PAUSE);
    return failed || allocations.count ? slurm_jobs->next_look_ns - clock_steady_ns()
                                       : TICKER_WHEN_WOKEN;
}
