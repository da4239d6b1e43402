/* The worker's end of docs/worker-protocol.md: a request on standard input, events on standard
 * output. A worker measures one case and exits, so a failure reports and ends the process. */
#pragma once

#include "model/sample.h"

const struct sample_request *protocol_read_request(struct arena *arena);
/* Says that the timed part is next, and waits until the daemon has prepared the cache. */
void protocol_pause(void);
void protocol_send_result(const struct sample *sample);

/* The rest may be called from any thread. `state` is the state that the run ends in. */
_Noreturn void protocol_fail(enum run_state state, const char *format, ...) PRINTF_LIKE(2, 3);
_Noreturn void protocol_fail_call(const char *call, const char *path, int error_number);

/* Passes on a call's result (a count or a descriptor), but fails on a negative errno. */
static inline int64_t protocol_check(int64_t result, const char *call, const char *path)
{
    if (result < 0)
        protocol_fail_call(call, path, (int)-result);
    return result;
}
