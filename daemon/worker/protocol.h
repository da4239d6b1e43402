/* The worker's end of docs/worker-protocol.md: a request on standard input, events on standard
 * output. A worker measures one case and exits, so a failure simply reports and ends the process.
 */
#pragma once

#include "base/json.h"

#define WORKER_PROTOCOL_VERSION 1

json_t *protocol_read_request(void);
/* Consumes `event`. */
void protocol_send(json_t *event);
/* Says that the timed part is next, and waits until the daemon has prepared the cache. */
void protocol_pause(void);

/* These may be called from any thread. `state` is the state that the run ends in. */
_Noreturn void protocol_fail(const char *state, const char *format, ...) PRINTF_LIKE(2, 3);
_Noreturn void protocol_fail_call(const char *call, const char *path, int error_number);
