/* Lists as tables for a terminal. */
#pragma once

#include "base/json.h"

void jobs_text(struct text *out, const json_t *page);
void runs_text(struct text *out, const json_t *page);
void series_list_text(struct text *out, const json_t *page);
void machines_text(struct text *out, const json_t *page);
void series_text(struct text *out, const json_t *series);
void catalog_text(struct text *out, const json_t *catalog);
void presets_text(struct text *out, const json_t *page);
void changes_text(struct text *out, const json_t *page);
/* What needs_of() gives. */
void needs_text(struct text *out, const json_t *needs);
void schedules_text(struct text *out, const json_t *page);
void baselines_text(struct text *out, const json_t *page);
