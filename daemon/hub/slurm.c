#include "hub/slurm.h"

#include "base/clock.h"
#include "base/numbers.h"

#include <inttypes.h>
#include <string.h>

#define TIMEOUT MINUTE

static bool mentions_any(const char *text, const char *const *phrases, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcasestr(text, phrases[i]))
            return true;
    return false;
}

/* Slurm's commands exit with 1 for every failure, so only their words tell which ones may pass. */
static char *run(struct arena *arena, struct strings arguments, const char *input,
                 const struct cancel_token *cancel, struct error *error)
{
    static const char *const passing[] = {
        "unable to contact", "timed out", "connect failure", "temporarily", "SubmitJob",
        "zero bytes",        "munge",     "authentication",  "standby"};
    char *output = command_output(arena, arguments, input, TIMEOUT, cancel, error);
    if (!output && mentions_any(error->detail, passing, COUNT_OF(passing)))
        error->kind = ERROR_BUSY;
    return output;
}

static void add_partition(struct arena *arena, struct strings *arguments, const char *place)
{
    strings_add_note(arena, arguments, "--partition=%.*s", (int)strcspn(place, ":"), place);
}

static const char *constraint_of(const char *place)
{
    const char *colon = strchr(place, ':');
    return colon && colon[1] ? colon + 1 : NULL;
}

const char *slurm_submit(struct arena *arena, const struct slurm_request *request,
                         const struct cancel_token *cancel, struct error *error)
{
    /* Each value shares an argument with its flag, so that none can pass for another flag. */
    struct strings arguments =
        strings_from_words(arena, "sbatch --parsable --exclusive --no-requeue --nodes=1 --mem=0");
    add_partition(arena, &arguments, request->place);
    strings_add_note(arena, &arguments, "--job-name=%s", request->name);
    strings_add_note(arena, &arguments, "--output=%s", request->output);
    strings_add_note(arena, &arguments, "--time=%" PRId64, divide_up(request->limit_ns, MINUTE));
    if (constraint_of(request->place))
        strings_add_note(arena, &arguments, "--constraint=%s", constraint_of(request->place));
    if (request->node)
        strings_add_note(arena, &arguments, "--nodelist=%s", request->node);
    else if (request->excluded.count)
        strings_add_note(arena, &arguments, "--exclude=%s",
                         strings_join(arena, request->excluded, ","));

    char *id = run(arena, arguments, request->script, cancel, error);
    if (id)
        id[strspn(id, "0123456789")] = '\0';
    return id;
}

int slurm_list_jobs(struct arena *arena, struct index *jobs, const struct cancel_token *cancel,
                    struct error *error)
{
    static const char *const ends[] = {"COMPLETED",     "CANCELLED", "FAILED",
                                       "TIMEOUT",       "NODE_FAIL", "PREEMPTED",
                                       "OUT_OF_MEMORY", "BOOT_FAIL", "DEADLINE"};
    const char *command = "squeue --noheader --me --all --states=all --format=%i|%T|%N|%r|%j";
    char *output = run(arena, strings_from_words(arena, command), NULL, cancel, error);
    for (char *rest = output, *line; (line = strsep(&rest, "\n"));) {
        struct slurm_job *job = ARENA_NEW(arena, struct slurm_job, 1);
        job->id = strsep(&line, "|");
        job->state = strsep(&line, "|");
        strsep(&line, "|"); /* its node */
        job->reason = strsep(&line, "|");
        if (!line)
            continue;
        job->active = !mentions_any(job->state, ends, COUNT_OF(ends));
        const struct slurm_job *namesake = index_get(jobs, line);
        if (!namesake || !namesake->active)
            index_set(arena, jobs, line, job);
    }
    return output ? 0 : -1;
}

int slurm_cancel(struct arena *arena, const char *slurm_id, const struct cancel_token *cancel,
                 struct error *error)
{
    struct strings arguments = strings_from_words(arena, "scancel");
    LIST_ADD(arena, &arguments, slurm_id);
    return run(arena, arguments, NULL, cancel, error) ? 0 : -1;
}

static bool meets(struct arena *arena, const char *features, const char *constraint)
{
    const char *listed = arena_printf(arena, ",%s,", features);
    bool either = strchr(constraint, '|');
    bool met = !either;
    for (char *rest = arena_strdup(arena, constraint), *name; (name = strsep(&rest, "&,|"));) {
        bool has = strstr(listed, arena_printf(arena, ",%s,", name));
        met = either ? met || has : met && has;
    }
    return met;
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
    struct strings arguments = strings_from_words(arena, "sinfo --noheader --Node --format=%N|%f");
    add_partition(arena, &arguments, place);
    char *output = run(arena, arguments, NULL, NULL, error);
    for (char *rest = output, *line; (line = strsep(&rest, "\n"));) {
        const char *name = strsep(&line, "|");
        if (line && (!constraint || involved || meets(arena, line, constraint)))
            strings_add_note(arena, nodes, "%s", name);
    }
    return output ? 0 : -1;
}

bool slurm_lacks_nodes(const char *reason)
{
    static const char *const phrases[] = {"ReqNodeNotAvail", "NodeDown", "are DOWN"};
    return mentions_any(reason, phrases, COUNT_OF(phrases));
}
