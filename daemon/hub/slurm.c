#include "hub/slurm.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "os/os.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define TIMEOUT MINUTE

static bool mentions_any(const char *text, const char *const *phrases, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcasestr(text, phrases[i]))
            return true;
    return false;
}

static char *dup_answer(json_t *arguments, const char *input, const struct cancel_token *cancel,
                        struct error *error)
{
    static const char *const passing[] = {
        "unable to contact", "timed out", "connect failure", "temporarily", "SubmitJob",
        "zero bytes",        "munge",     "authentication",  "standby"};
    char *output = command_dup_output(arguments, input, TIMEOUT, cancel, error);
    if (!output && mentions_any(error->detail, passing, COUNT_OF(passing)))
        error->kind = ERROR_BUSY;
    return output;
}

static json_t *partition_flag(const char *place)
{
    return json_sprintf("--partition=%.*s", (int)strcspn(place, ":"), place);
}

static const char *constraint_of(const char *place)
{
    const char *colon = strchr(place, ':');
    return colon && colon[1] ? colon + 1 : NULL;
}

char *slurm_submit(const struct slurm_request *request, const struct cancel_token *cancel,
                   struct error *error)
{
    /* Each value shares an argument with its flag, so that none can pass for another flag. */
    json_t *arguments = json_words("sbatch --parsable --exclusive --no-requeue --nodes=1 --mem=0");
    json_array_append_new(arguments, partition_flag(request->place));
    json_add_note(arguments, "--job-name=%s", request->name);
    json_add_note(arguments, "--output=%s", request->output);
    json_add_note(arguments, "--time=%" PRId64, divide_up(request->limit_ns, MINUTE));
    if (constraint_of(request->place))
        json_add_note(arguments, "--constraint=%s", constraint_of(request->place));
    struct text excluded = {0};
    text_add_joined(&excluded, request->excluded, ",");
    if (request->node)
        json_add_note(arguments, "--nodelist=%s", request->node);
    else if (excluded.length)
        json_add_note(arguments, "--exclude=%s", text_get(&excluded));
    text_fini(&excluded);

    char *id = dup_answer(arguments, request->script, cancel, error);
    if (id)
        id[strspn(id, "0123456789")] = '\0';
    return id;
}

static bool is_active(const char *state)
{
    static const char *const ends[] = {"COMPLETED",     "CANCELLED", "FAILED",
                                       "TIMEOUT",       "NODE_FAIL", "PREEMPTED",
                                       "OUT_OF_MEMORY", "BOOT_FAIL", "DEADLINE"};
    return !mentions_any(state, ends, COUNT_OF(ends));
}

json_t *slurm_list_jobs(const struct cancel_token *cancel, struct error *error)
{
    static const char *const columns[] = {"id", "state", "node", "reason"};
    char *output =
        dup_answer(json_words("squeue --noheader --me --all --states=all --format=%i|%T|%N|%r|%j"),
                   NULL, cancel, error);
    json_t *jobs = output ? json_object() : NULL;
    for (char *rest = output, *line; (line = strsep(&rest, "\n"));) {
        json_t *job = json_object();
        for (size_t i = 0; i < COUNT_OF(columns); i++)
            json_set_text(job, columns[i], strsep(&line, "|"));
        json_object_set_new(job, "active",
                            json_boolean(is_active(json_get_text_or(job, "state", ""))));
        if (line && !json_get_flag(json_object_get(jobs, line), "active"))
            json_object_set(jobs, line, job);
        json_decref(job);
    }
    free(output);
    return jobs;
}

int slurm_cancel(const char *slurm_id, const struct cancel_token *cancel, struct error *error)
{
    char *output = dup_answer(json_pack("[s, s]", "scancel", slurm_id), NULL, cancel, error);
    bool failed = !output;
    free(output);
    return failed ? -1 : 0;
}

static bool meets(const char *features, const char *constraint)
{
    char *listed = xasprintf(",%s,", features);
    char *copy = xstrdup(constraint);
    bool either = strchr(constraint, '|');
    bool met = !either;
    for (char *rest = copy, *feature; (feature = strsep(&rest, "&,|"));) {
        char *wanted = xasprintf(",%s,", feature);
        met = either ? met || strstr(listed, wanted) : met && strstr(listed, wanted);
        free(wanted);
    }
    free(copy);
    free(listed);
    return met;
}

json_t *slurm_list_nodes(const char *place, bool roughly, struct error *error)
{
    const char *constraint = constraint_of(place);
    bool involved = constraint && (strpbrk(constraint, "[]()*") ||
                                   (strchr(constraint, '|') && strpbrk(constraint, "&,")));
    if (involved && !roughly) {
        error_at(error, ERROR_INVALID, "machines",
                 "The constraint %s is too involved to list its nodes; name them.", constraint);
        return NULL;
    }
    json_t *arguments = json_words("sinfo --noheader --Node --format=%N|%f");
    json_array_append_new(arguments, partition_flag(place));
    char *output = dup_answer(arguments, NULL, NULL, error);
    json_t *nodes = output ? json_array() : NULL;
    for (char *rest = output, *line; (line = strsep(&rest, "\n"));) {
        const char *name = strsep(&line, "|");
        if (line && (!constraint || involved || meets(line, constraint)))
            json_add_note(nodes, "%s", name);
    }
    free(output);
    return nodes;
}

bool slurm_lacks_nodes(const char *reason)
{
    static const char *const phrases[] = {"ReqNodeNotAvail", "NodeDown", "are DOWN"};
    return mentions_any(reason, phrases, COUNT_OF(phrases));
}
