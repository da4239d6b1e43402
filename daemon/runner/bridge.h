/* BRIDGE */
#pragma once

#include "base/json.h"

struct slots;
struct slots_options {
    const struct host *host;
    int slots;
    void (*progress)(void *context, const json_t *claim, json_t *progress);
    void (*finished)(void *context, json_t *result, const struct cancel_token *stopping);
    void *context;
};
struct slots *slots_create(const struct slots_options *options, struct error *error);
json_t *slots_dup_holding(struct slots *slots);
void slots_obey(struct slots *slots, const json_t *orders);
json_t *host_names(const struct host *host);
json_t *host_offers(const struct host *host);
int fit_check_plan(const struct host *host, const json_t *plan, struct error *error);
json_t *needs_of(const json_t *plan, const json_t *medians);
