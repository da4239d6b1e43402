/* Answers HTTP requests. Routing and access checks run on the loop's thread; handlers run on
 * libuv's pool, so that neither SQL nor a large reply holds up other requests. */
#pragma once

#include "api/call.h"

#include "http/server.h"

struct api;

struct api *api_create(uv_loop_t *loop, const struct service *service, const struct access *access);
http_handler api_handle;
http_body_limit api_body_limit;
/* These two wake the requests that follow a job or a machine, and may be called from any thread. */
void api_state_changed(struct api *api, const char *id);
void api_job_progressed(void *api, const char *job_id);
/* Refuses new requests, answers the waiting ones, and calls `stopped`. Its memory then goes. */
void api_stop(struct api *api, void (*stopped)(void *context), void *context);
