#include "formats/charts.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

enum {
    WIDTH = 760,
    RIGHT = WIDTH - 40,
    BAR_HEIGHT = 24,
    LABEL_HEIGHT = 14,     /* of each line above a bar */
    LABEL_BYTES = 84,      /* a line of so many capitals still fits */
    MAX_BARS_HEIGHT = 800, /* a figure cannot be split between printed pages */
    BARS_LEFT = 16,
    LINE_LEFT = 84,
    LINE_HEIGHT = 190,
    AXIS_HEIGHT = 22,
    TICKS = 4,
    MAX_BARS = 40,
    MAX_DOTS = 100,
    MAX_CHARTS_BYTES = 4 * MIB, /* past this, a report is too large to mail */
};

/* From zero to a round figure. */
struct scale {
    double top;
    double from;
    double to;
    const char *unit;
};

static struct scale scale_for(double most, const char *unit, double from, double to)
{
    double rough = most > 0 && isfinite(most) ? most / TICKS : 1;
    bool binary = unit && string_starts_with(unit, UNIT_BYTES) && rough >= 1;
    double base = binary ? pow(KIB, floor(log(rough) / log(KIB))) : 1;
    /* Ticks that pass into the next unit are round in that one. */
    if (binary && rough / base * TICKS > KIB)
        return (struct scale){ceil(rough / base * TICKS / KIB) * KIB * base, from, to, unit};
    double power = pow(10, floor(log10(rough / base)));
    static const double steps[] = {1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10};
    size_t step = 0;
    while (step + 1 < COUNT_OF(steps) && steps[step] * power * base < rough)
        step++;
    return (struct scale){steps[step] * power * base * TICKS, from, to, unit};
}

static double place(struct scale scale, double value)
{
    return scale.from + fmax(0, fmin(1, value / scale.top)) * (scale.to - scale.from);
}

static void add_label(struct report report, double x, double y, const char *anchor,
                      const char *text)
{
    text_addf(report.out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor);
    report_add_text(report, text);
    text_add(report.out, "</text>\n");
}

static struct short_text figure_on(struct scale scale, double value)
{
    if (!value)
        return (struct short_text){"0"};
    return scale.unit ? quantity_text(value, scale.unit)
                      : short_printf("%s×", units_figure(value).text);
}

static bool begin(struct report report, const char *caption, int height, struct scale across)
{
    if (report.style != REPORT_HTML || report.out->length > MAX_CHARTS_BYTES)
        return false;
    text_add(report.out, "<figure><figcaption>");
    report_add_text(report, caption);
    text_addf(report.out, "</figcaption><svg role=\"img\" viewBox=\"0 0 %d %d\" aria-label=\"",
              WIDTH, height + AXIS_HEIGHT);
    report_add_text(report, caption);
    text_add(report.out, "\">\n");
    for (int tick = 0; tick <= TICKS; tick++) {
        double value = across.top * tick / TICKS;
        text_addf(report.out, "<path class=\"grid\" d=\"M%.1f 0V%d\"/>", place(across, value),
                  height);
        add_label(report, place(across, value), height + 16, "middle",
                  figure_on(across, value).text);
    }
    return true;
}

static void end(struct report report)
{
    text_add(report.out, "</svg></figure>\n");
}

/* SVG does not wrap text. A line ends at a space, unless that would leave it half empty. */
static struct strings wrap(struct arena *arena, const char *text)
{
    struct strings lines = {0};
    while (strlen(text) > LABEL_BYTES) {
        int length = LABEL_BYTES;
        while (length > LABEL_BYTES / 2 && text[length] != ' ')
            length--;
        if (text[length] != ' ')
            length = LABEL_BYTES;
        while (length > 1 && (text[length] & 0xc0) == 0x80) /* within a character */
            length--;
        LIST_ADD(arena, &lines, arena_printf(arena, "%.*s", length, text));
        text += length;
    }
    LIST_ADD(arena, &lines, text);
    return lines;
}

/* A ratio's verdict is in words too, for paper without colour. */
static struct strings label_of(struct arena *arena, struct scale scale, const struct bar *bar)
{
    static const char *const verdicts[] = {
        [BAR_PLAIN] = "", [BAR_BETTER] = ", better", [BAR_WORSE] = ", worse"};
    return wrap(arena,
                arena_printf(arena, "%s: %s%s", bar->label, figure_on(scale, bar->value).text,
                             scale.unit ? "" : verdicts[bar->style]));
}

static int height_of(struct strings label)
{
    return (int)label.count * LABEL_HEIGHT + BAR_HEIGHT;
}

static void add_bar(struct report report, struct scale scale, const struct bar *bar,
                    struct strings label, double top)
{
    static const char *const styles[] = {
        [BAR_PLAIN] = "bar", [BAR_BETTER] = "better", [BAR_WORSE] = "worse"};
    struct text *out = report.out;
    FOR_EACH (line, label) {
        top += LABEL_HEIGHT;
        add_label(report, scale.from + 4, top - 1, "start", *line);
    }
    text_addf(out, "<path class=\"%s\" d=\"M%.1f %.1fH%.1fv16H%.1fz\"/>", styles[bar->style],
              scale.from, top + 4, place(scale, bar->value), scale.from);
    if (!scale.unit)
        text_addf(out, "<path class=\"one\" d=\"M%.1f %.1fv21\"/>", place(scale, 1), top + 2);
    size_t stride = (size_t)divide_up(larger(1, (int64_t)bar->samples.count), MAX_DOTS);
    for (size_t i = 0; i < bar->samples.count; i += stride)
        text_addf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"1.8\"/>",
                  place(scale, bar->samples.items[i]), top + 7 + (double)(i / stride * 3 % 11));
    if (!isnan(bar->interval.low))
        text_addf(out, "<path class=\"interval\" d=\"M%.1f %.1fv8m0-4H%.1fm0-4v8\"/>",
                  place(scale, bar->interval.low), top + 8, place(scale, bar->interval.high));
}

static double clear_gap(const struct bar *ratio)
{
    return ratio->style == BAR_PLAIN ? 0 : fabs(log(ratio->value));
}

static int by_clear_gap(const void *first, const void *second)
{
    double a = clear_gap(first), b = clear_gap(second);
    return a == b  ? strcmp(((const struct bar *)first)->label, ((const struct bar *)second)->label)
           : a < b ? 1
                   : -1;
}

void chart_bars(struct report report, const char *caption, const char *unit, struct bars bars)
{
    if (report.style != REPORT_HTML)
        return;
    LOCAL_ARENA(arena);
    struct bars drawn = {0};
    FOR_EACH (bar, bars)
        if (!isnan(bar->value))
            LIST_ADD(&arena, &drawn, *bar);
    if (drawn.count > MAX_BARS) {
        if (!unit)
            LIST_SORT(&drawn, by_clear_gap);
        drawn.count = MAX_BARS;
        caption = arena_printf(&arena, "%s Only the first %d are drawn%s.", caption, MAX_BARS,
                               unit ? "" : ", starting with the largest clear differences");
    }
    double most = unit ? 0 : 1;
    FOR_EACH (bar, drawn) {
        most = fmax(most, fmax(bar->value, bar->interval.high));
        FOR_EACH (sample, bar->samples)
            most = fmax(most, *sample);
    }
    struct scale scale = scale_for(most, unit, BARS_LEFT, RIGHT);
    struct strings labels[MAX_BARS];
    for (size_t i = 0; i < drawn.count; i++)
        labels[i] = label_of(&arena, scale, &drawn.items[i]);
    for (size_t next = 0; next < drawn.count;) {
        size_t past = next;
        int height = 0;
        while (past < drawn.count && height < MAX_BARS_HEIGHT)
            height += height_of(labels[past++]);
        if (!begin(report, next ? "The chart above, continued." : caption, height, scale))
            return;
        for (int top = 0; next < past; top += height_of(labels[next++]))
            add_bar(report, scale, &drawn.items[next], labels[next], top);
        end(report);
    }
}

static double largest_of(struct numbers values)
{
    double most = 0;
    FOR_EACH (value, values)
        most = fmax(most, *value);
    return most;
}

void chart_line(struct report report, const char *caption, struct axis across, struct axis up)
{
    struct scale x = scale_for(largest_of(across.values), across.unit, LINE_LEFT, RIGHT);
    struct scale y = scale_for(largest_of(up.values), up.unit, LINE_HEIGHT, 10);
    if (!largest_of(up.values) || !begin(report, caption, LINE_HEIGHT, x))
        return;
    for (int tick = 0; tick <= TICKS; tick++) {
        double value = y.top * tick / TICKS;
        text_addf(report.out, "<path class=\"grid\" d=\"M%d %.1fH%d\"/>", LINE_LEFT,
                  place(y, value), RIGHT);
        add_label(report, LINE_LEFT - 8, place(y, value) + 4, "end", figure_on(y, value).text);
    }
    text_add(report.out, "<polyline points=\"");
    for (size_t i = 0; i < up.values.count; i++)
        if (!isnan(across.values.items[i] + up.values.items[i]))
            text_addf(report.out, "%.1f,%.1f ", place(x, across.values.items[i]),
                      place(y, up.values.items[i]));
    text_add(report.out, "\"/>");
    end(report);
}
