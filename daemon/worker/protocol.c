#include "worker/protocol.h"

#include "os/os.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const struct sample_request *protocol_read_request(struct arena *arena)
{
    char *line = NULL;
    size_t capacity = 0;
    ssize_t length = getline(&line, &capacity, stdin);
    struct sample_request *request = record_create(arena, &sample_request_type);
    if (length > 0)
        record_parse(arena, &sample_request_type, request, line, (size_t)length);
    free(line);
    if (request->protocol != WORKER_PROTOCOL)
        protocol_fail(RUN_FAILED, "expected a request of worker protocol %d on standard input",
                      WORKER_PROTOCOL);
    if (!request->output_directory)
        request->output_directory = "";
    return request;
}

static struct worker_event event_of(enum worker_event_kind kind)
{
    struct worker_event event;
    record_init(&worker_event_type, &event);
    event.kind = kind;
    return event;
}

static void send_event(struct worker_event event)
{
    LOCAL_TEXT(line);
    text_add_record(&line, &worker_event_type, &event, IN_MESSAGE);
    text_add(&line, "\n");
    if (files_write_all(STDOUT_FILENO, line.data, line.length))
        _exit(EXIT_FAILURE);
}

void protocol_send_result(const struct sample *sample)
{
    send_event((struct worker_event){.kind = EVENT_RESULT, .sample = *sample});
}

void protocol_pause(void)
{
    send_event(event_of(EVENT_READY));
    for (int letter; (letter = getchar()) != '\n';)
        if (letter == EOF)
            _exit(EXIT_FAILURE);
}

void protocol_fail(enum run_state state, const char *format, ...)
{
    /* Never unlocked: only the first thread to fail reports. */
    static pthread_mutex_t reporting = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&reporting);

    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    struct worker_event event = event_of(EVENT_ERROR);
    event.state = state;
    event.message = message;
    send_event(event);
    _exit(EXIT_FAILURE);
}

void protocol_fail_call(const char *call, const char *path, int error_number)
{
    if (error_number == EMFILE)
        protocol_fail(RUN_FAILED,
                      "%s %s: past the descriptor limit of %" PRId64 " open files; lower "
                      "concurrency, or raise the limit (ulimit -Hn, LimitNOFILE)",
                      call, path, files_raise_descriptor_limit());
    protocol_fail(error_number == ENOMEM ? RUN_OOM : RUN_FAILED, "%s %s: %s", call, path,
                  strerror(error_number));
}
