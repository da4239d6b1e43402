/* Checks what an agent says of itself, before any of it is stored or shown. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* From the body of a join to what enrolment_join() takes. */
json_t *join_request_parse(const json_t *body, const char *session, struct error *error);
/* Makes sure that `body` has a sound "holding", which is empty if it had none. */
int join_request_check_holding(json_t *body, struct error *error);
/* Only the members that the API promises, each of its type. */
json_t *join_request_clean_progress(const json_t *progress);
/* BRIDGE */
json_t *join_request_parse_name(const json_t *input, struct error *error);
