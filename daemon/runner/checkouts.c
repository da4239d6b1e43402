#include "runner/checkouts.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "base/numbers.h"
#include "os/tree.h"
#include "projects/builds.h"

#include <fcntl.h>
#include <unistd.h>

/* The worker holds each command to the timeout, and needs time to clear up after it. */
#define CLEARING_UP (15 * SECOND)
#define UNPACK "tar -x --no-same-owner -f \"$BENCHD_SOURCE\""

enum { COMMANDS_PER_ITERATION = 3 };

struct child_outcome checkouts_run(struct arena *arena, const struct sandbox *sandbox,
                                   struct child_task task, struct command_request *commands)
{
    struct sample_request request = *task.request;
    request.command = commands;
    commands->timeout_ns = task.timeout_ns;
    commands->memory_limit = task.memory_limit;
    task.request = &request;
    task.command = sandbox_wrap(arena, sandbox, task.command);
    task.grace_ns =
        CLEARING_UP + request.warmup_ns +
        smaller(saturating_product(task.timeout_ns,
                                   COMMANDS_PER_ITERATION * (2 + request.warmup_iterations)),
                30 * DAY);
    task.memory_limit = INT64_MAX;
    /* A worker that is killed cannot end what its commands started. */
    self_adopt_orphans();
    struct child_outcome outcome = child_run(arena, &task);
    self_kill_descendants();
    if (outcome.state == RUN_FAILED && sandbox_explain(sandbox->code->project, &outcome.error))
        outcome.state = RUN_UNSUPPORTED;
    files_empty_directory(AT_FDCWD, sandbox_path(arena, sandbox, SANDBOX_TMP));
    return outcome;
}

struct command_request *checkouts_request(struct arena *arena,
                                          const struct measurement *measurement, bool keeps_output)
{
    const struct checkout *checkout = measurement->checkout;
    struct command_request *commands = sandbox_request(arena, &checkout->sandbox, keeps_output);
    commands->benchmark = measurement->run->code->benchmark;
    commands->disk_used = checkout->bytes;
    FOR_EACH (parameter, measurement->run->bench.parameters)
        command_request_set(
            arena, commands,
            arena_printf(arena, "%s=%s", parameter->name, value_text(parameter->value)));
    return commands;
}

char *checkout_read_output(struct arena *arena, const struct checkout *checkout,
                           struct error *error)
{
    LOCAL_TEXT(bytes);
    const char *path = sandbox_path(arena, &checkout->sandbox, SANDBOX_PRINTED);
    if (files_read(path, 64 * MIB, &bytes)) {
        error_from_errno(error, "cannot read the command's output");
        return NULL;
    }
    LOCAL_TEXT(text);
    return encoding_add_utf8(&text, text_get(&bytes), bytes.length, "The output", error)
               ? NULL
               : arena_take_text(arena, &text);
}

struct child_task checkouts_untimed_task(struct arena *arena, const struct runner *runner,
                                         const char *purpose)
{
    struct sample_request *request = record_create(arena, &sample_request_type);
    request->protocol = WORKER_PROTOCOL;
    request->mode = REQUEST_CHECK;
    FOR_EACH (planned, runner->job->cases)
        if (planned->code && !planned->unsupported)
            request->bench = planned->bench;
    return (struct child_task){
        .command = runtimes_command(arena, runner->options->host->runtimes, request->bench.runtime),
        .directory = "/",
        .request = request,
        .purpose = purpose,
        .timeout_ns = runner->job->settings.timeout_ns,
        .memory_limit = runner->memory_limit,
        .cancel = runner->cancel,
    };
}

static struct child_outcome build(struct runner *runner, const struct sandbox *folder)
{
    struct arena *arena = runner->arena;
    const struct slots_options *options = runner->options;
    const struct code *code = folder->code;
    struct child_outcome outcome = {.state = RUN_FAILED};
    if (builds_begin(folder, &outcome.error))
        return outcome;
    if (options->fetch(options->context, runner->job, code->commit.id,
                       sandbox_path(arena, folder, SANDBOX_SOURCE), runner->cancel,
                       &outcome.error)) {
        error_set(&outcome.error, ERROR_SYSTEM, "the source did not come from the hub: %s",
                  outcome.error.detail);
        return outcome;
    }
    struct command_request *commands = sandbox_request(arena, folder, false);
    commands->benchmark =
        (struct benchmark){.prepare = UNPACK, .run = code->build ? code->build : ":"};
    outcome =
        checkouts_run(arena, folder, checkouts_untimed_task(arena, runner, "the build"), commands);
    if (outcome.state == RUN_DONE && builds_keep(folder, &outcome.error))
        outcome.state = RUN_FAILED;
    return outcome;
}

static struct child_outcome provide(struct runner *runner, struct checkout *checkout)
{
    struct arena *arena = runner->arena;
    struct sandbox *copy = &checkout->sandbox;
    struct sandbox kept = builds_locate(arena, copy->rules, copy->code);
    struct child_outcome outcome = {.state = RUN_DONE};
    if (builds_use(&kept) == NONE && (outcome = build(runner, &kept)).state != RUN_DONE) {
        builds_discard(&kept);
        return outcome;
    }
    checkout->bytes = builds_use(&kept);
    checkout->place = host_open_target(runner->options->host, checkout->target, &outcome.error);
    const char *name = checkout->place ? file_cache_scratch(checkout->place, &outcome.error) : NULL;
    copy->folder = name ? arena_printf(arena, "%s/%s", checkout->place->path, name) : NULL;
    if (!name || builds_copy(&kept, copy, runner->cancel, &outcome.error)) {
        checkout_release(checkout);
        outcome.state = RUN_FAILED;
    }
    return outcome;
}

struct checkout *checkouts_get(struct runner *runner, const struct code *code, const char *target)
{
    struct checkout *checkout = NULL;
    FOR_EACH (each, runner->checkouts)
        if (string_is((*each)->sandbox.code->commit.id, code->commit.id) &&
            string_is((*each)->target, target))
            checkout = *each;
    if (!checkout) {
        checkout = *LIST_ADD(runner->arena, &runner->checkouts,
                             ARENA_NEW(runner->arena, struct checkout, 1));
        *checkout = (struct checkout){{&runner->options->host->project_rules, .code = code},
                                      .target = target};
    }
    if (checkout->place || checkout->failure.state)
        return checkout;
    struct child_outcome outcome = provide(runner, checkout);
    if (outcome.state != RUN_DONE && !cancel_due(runner->cancel))
        checkout->failure = outcome;
    return checkout;
}

void checkout_release(struct checkout *checkout)
{
    file_cache_close(checkout->place);
    checkout->place = NULL;
}
