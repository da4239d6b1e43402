/* Answers HTTP requests. Routing and access checks run on the loop's thread; handlers run on
 * libuv's pool, so that neither SQL nor a large reply holds up other requests. */
#pragma once

#include "api/call.h"
#include "http/server.h"

struct api *api_create(struct arena *arena, uv_loop_t *loop, const struct service *service,
                       const struct access *access);
http_handler api_handle;
http_body_limit api_body_limit;
http_drained api_drained;
/* These two wake the requests that follow a job or a machine, and may be called from any thread. */
void api_state_changed(void *api, const char *id);
void api_job_progressed(void *api, const char *job_id);
/* Refuses new requests and answers the waiting ones. It then stops the store's news, and the server
 * unless that is NULL. */
void api_stop(struct api *api, struct http_server *server);
