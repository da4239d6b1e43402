/* Lists as tables for a terminal. */
#pragma once

#include "base/text.h"

/* Each takes a `struct page`. */
void jobs_text(struct text *out, const void *page);
void runs_text(struct text *out, const void *page);
void series_list_text(struct text *out, const void *page);
void machines_text(struct text *out, const void *page);
void changes_text(struct text *out, const void *page);
void baselines_text(struct text *out, const void *page);

/* Takes a `struct series_history`. */
void series_text(struct text *out, const void *series_history);
