#include "worker/protocol.h"

#include "os/os.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

json_t *protocol_read_request(void)
{
    char *line = NULL;
    size_t capacity = 0;
    json_t *request = getline(&line, &capacity, stdin) > 0 ? json_loads(line, 0, NULL) : NULL;
    free(line);
    if (json_get_integer(request, "protocol") != WORKER_PROTOCOL_VERSION)
        protocol_fail("failed", "expected a request of worker protocol %d on standard input",
                      WORKER_PROTOCOL_VERSION);
    return request;
}

void protocol_send(json_t *event)
{
    struct text line = {0};
    text_add_json(&line, event, JSON_COMPACT);
    text_add(&line, "\n");
    if (files_write_all(STDOUT_FILENO, line.data, line.length))
        _exit(EXIT_FAILURE);
    text_fini(&line);
    json_decref(event);
}

void protocol_pause(void)
{
    protocol_send(json_pack("{s:s}", "event", "ready"));
    for (int letter; (letter = getchar()) != '\n';)
        if (letter == EOF)
            _exit(EXIT_FAILURE);
}

void protocol_fail(const char *state, const char *format, ...)
{
    /* Never unlocked: the first thread to fail has the last word. */
    static pthread_mutex_t last_word = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&last_word);

    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    protocol_send(json_pack("{s:s, s:s, s:o}", "event", "error", "state", state, "message",
                            json_printable(message)));
    _exit(EXIT_FAILURE);
}

void protocol_fail_call(const char *call, const char *path, int error_number)
{
    if (error_number == EMFILE)
        protocol_fail("failed",
                      "%s %s: past the descriptor limit of %" PRId64 " open files; lower "
                      "concurrency, or raise the limit (ulimit -Hn, LimitNOFILE)",
                      call, path, files_raise_descriptor_limit());
    protocol_fail(error_number == ENOMEM ? "oom" : "failed", "%s %s: %s", call, path,
                  strerror(error_number));
}
