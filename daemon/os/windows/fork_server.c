/* In place of a fork: this program is started again, and reads its state from its input. */

#include "os/windows/system.h"

#define COPY_FLAG "--as-task"

int fork_server_start(struct fork_server *server, void (*serve)(void *context), void *context,
                      const char *state)
{
    *server = (struct fork_server){.state = state};
    return 0;
}

void fork_server_stop(struct fork_server *server)
{
}

const char *fork_server_inherited_state(struct arena *arena)
{
    if (__argc != 2 || !string_is(from_wide(arena, __wargv[1]), COPY_FLAG))
        return NULL;
    char *line = NULL;
    const char *state = getline(&line, &(size_t){0}, stdin) > 0 ? arena_strdup(arena, line) : "";
    free(line);
    return state;
}

/* It needs no job object, since it ends with its input. */
int fork_server_connect(const struct fork_server *server, struct channel *channel)
{
    char program[PATH_MAX] = "";
    uv_exepath(program, &(size_t){sizeof program});
    HANDLE input = NULL, output = NULL, copy = NULL;
    channel->input = pipe_create(PIPE_TO_CHILD, &input);
    channel->output = pipe_create(PIPE_FROM_CHILD, &output);
    if (input && output)
        copy = program_start(STRINGS(program, COPY_FLAG), (struct strings){0}, "/",
                             (HANDLE[]){input, output, output}, NULL);
    const HANDLE used[] = {input, output, copy};
    for (size_t i = 0; i < COUNT_OF(used); i++)
        if (used[i])
            CloseHandle(used[i]);
    if (!copy) {
        channel_close(channel);
        return -1;
    }
    /* channel_receive() notices a failure. */
    if (files_write_all(channel->input, server->state, strlen(server->state)) == 0)
        files_write_all(channel->input, "\n", 1);
    return 0;
}

int64_t channel_receive(const struct channel *channel, void *bytes, size_t size,
                        const struct cancel_token *cancel, int milliseconds)
{
    pipes_await(channel->output, -1, cancel, milliseconds);
    return pipe_receive(channel->output, bytes, size);
}

void channel_close(struct channel *channel)
{
    files_close(&channel->input);
    files_close(&channel->output);
}
