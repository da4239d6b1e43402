/* Comparisons and matrices, as reports and for a spreadsheet. */
#pragma once

#include "analysis/matrix.h"
#include "formats/report.h"

void comparison_report(struct report report, const struct comparison *comparison);
void comparison_csv(struct text *out, const struct comparison *comparison);
void matrix_report(struct report report, const struct matrix *matrix);
/* A line for each cell. */
void matrix_csv(struct text *out, const struct matrix *matrix);
