#include "worker/protocol.h"

#include "os/os.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct result {
    struct worker_event event;
    struct sample sample;
};

#define RECORD struct result
static const struct field result_fields[] = {
    NESTED(event, FIELD_EMBEDDED, worker_event_type, 0),
    NESTED(sample, FIELD_EMBEDDED, sample_type, 0),
    {0},
};
static RECORD_TYPE(result_type, result_fields, NULL, NULL);
#undef RECORD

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

static void send_event(const struct record_type *type, const void *event)
{
    struct text line = {0};
    text_add_record(&line, type, event, IN_MESSAGE);
    text_add(&line, "\n");
    if (files_write_all(STDOUT_FILENO, line.data, line.length))
        _exit(EXIT_FAILURE);
    text_fini(&line);
}

void protocol_send_result(const struct sample *sample)
{
    send_event(&result_type, &(struct result){{.kind = EVENT_RESULT}, *sample});
}

void protocol_pause(void)
{
    send_event(&worker_event_type, &(struct worker_event){.kind = EVENT_READY});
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
    send_event(&worker_event_type,
               &(struct worker_event){.kind = EVENT_ERROR, .state = state, .message = message});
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
