/* Answers HTTP requests. Routing and access checks run on the loop's thread; handlers run on
 * libuv's pool, so that neither SQL nor a large reply holds up other requests. */
#pragma once

#include "api/call.h"
#include "http/access.h"
#include "http/server.h"

struct api;

struct api *api_create(uv_loop_t *loop, const struct service *service, const struct access *access);
/* An http_handler. */
void api_handle(void *api, struct http_exchange *exchange);
/* An http_body_limit. */
size_t api_body_limit(void *api, const struct http_request *head, struct error *refusal);
/* These two wake the requests that follow a job or a machine, and may be called from any thread. */
void api_state_changed(struct api *api, const char *id);
void api_job_progressed(void *api, const char *job_id);
/* Refuses new requests, answers the waiting ones, then calls `drained`. */
void api_drain(struct api *api, void (*drained)(void *context), void *context);
/* Only when drained. The memory goes when the loop next runs. */
void api_destroy(struct api *api);
