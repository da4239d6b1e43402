/* Cases by columns of runs, each judged against the first column. */
#pragma once

#include "analysis/comparison.h"

/* `columns` is [{"name", "runs"}]. Gives
 *
 *   {"metric", "unit",
 *    "columns": [{"name", "geomean_ratio", "shared_cases", "conditions": how they differ from the
 *                 first column's}],
 *    "rows": [{"name", "label", "work", "cells": for each column null, or {"run_id", "job_id",
 *              "state", "median"} with "ratio", "ratio_ci", "verdict" and "provisional" where it
 *              and the first are done}]}
 *
 * The verdicts allow for the number of cells. */
json_t *matrix_of(const json_t *columns, const char *metric, struct history_source history);
