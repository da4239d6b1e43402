/* BRIDGE */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "workloads/setting.h"

#define SPEC_ANY_NAME "*"
#define setting_table (case_settings())

json_t *spec_plan(const json_t *spec, const json_t *names, struct error *error);
json_t *spec_job_settings(const json_t *spec, struct error *error);
json_t *value_parse(const struct setting *setting, const json_t *input, const char *field,
                    const json_t *names, struct error *error);
bool value_is_default(const struct setting *setting, const json_t *settings);
void value_format(struct text *out, const struct setting *setting, const json_t *value);
int64_t value_nanoseconds(const json_t *settings, const char *name);
bool strategy_has(const json_t *settings, unsigned traits);
struct file_totals rules_file_totals(const json_t *settings);
