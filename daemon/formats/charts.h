/* The charts of a report in HTML, as SVG. In its other styles these add nothing. */
#pragma once

#include "formats/report.h"

struct bar {
    const char *label;
    double value; /* NaN leaves the bar out */
    struct interval interval;
    struct numbers samples;
    enum { BAR_PLAIN, BAR_BETTER, BAR_WORSE } style;
};
DEFINE_LIST(bars, struct bar);

/* From zero. With a `unit` of NULL the values are ratios, and 1 is marked. */
void chart_bars(struct report report, const char *caption, const char *unit, struct bars bars);

struct axis {
    const char *unit;
    struct numbers values; /* a NaN leaves its point out */
};

void chart_line(struct report report, const char *caption, struct axis across, struct axis up);
