#include "formats/alert_text.h"

#include "analysis/differences.h"

#include <math.h>

#define ZERO_WIDTH_SPACE "\xE2\x80\x8B"

enum { MAX_LINES = 10 };

static void add_failure(struct text *out, const json_t *failure)
{
    if (json_get_text(failure, "machine"))
        text_addf(out, "%s: ", json_get_text(failure, "machine"));
    text_add_printable(out, json_get_text_or(failure, "error", "no reason was given"));
}

static void add_change(struct text *out, const json_t *change)
{
    double ratio = json_get_number(change, "ratio");
    text_addf(out, "%s on %s takes %.0f%% %s time", json_get_text(change, "name"),
              json_get_text(change, "machine"), fabs(ratio - 1) * 100, ratio > 1 ? "more" : "less");
    struct text conditions = {0};
    differences_add_text(&conditions, json_object_get(change, "conditions"));
    if (conditions.length)
        text_addf(out, " (%s)", text_get(&conditions));
    text_fini(&conditions);
}

static void add_lapse(struct text *out, const json_t *run)
{
    text_addf(out, "%s on %s: ", json_get_text(run, "name"), json_get_text(run, "machine"));
    text_add_printable(out, json_get_text_or(run, "reason", json_get_text(run, "state")));
}

static void add_items(struct text *out, const json_t *items,
                      void (*add)(struct text *, const json_t *))
{
    size_t count = json_array_size(items);
    for (size_t i = 0; i < count && i < MAX_LINES; i++) {
        text_add(out, "\n- ");
        add(out, json_array_get(items, i));
    }
    if (count > MAX_LINES)
        text_addf(out, "\n- and %zu more", count - MAX_LINES);
}

static void add_alert(struct text *out, const json_t *alert)
{
    const char *job = json_get_text(alert, "job_id");
    const char *title = json_get_text(alert, "title");
    if (json_text_is(alert, "kind", "job_failed")) {
        text_addf(out, "Job %s (%s) failed:", job, title);
        add_items(out, json_object_get(alert, "failures"), add_failure);
    } else if (json_text_is(alert, "kind", "change_points")) {
        text_addf(out, "Job %s (%s) confirms a change:", job, title);
        add_items(out, json_object_get(alert, "changes"), add_change);
    } else if (json_text_is(alert, "kind", "cases_lapsed")) {
        text_addf(out, "Scheduled job %s (%s) no longer gives usable runs for:", job, title);
        add_items(out, json_object_get(alert, "cases"), add_lapse);
    } else if (json_text_is(alert, "kind", "schedule_refused")) {
        text_addf(out, "Schedule %s no longer makes jobs. %s", title,
                  json_get_text(alert, "error"));
    } else {
        text_addf(out, "Machine %s is lost: its agent has stopped answering.",
                  json_get_text(alert, "machine"));
    }
}

void alerts_text(struct text *out, const json_t *page)
{
    FOR_EACH_ITEM (alert, i, json_object_get(page, "items")) {
        text_addf(out, "%s  ", json_get_text(alert, "time"));
        add_alert(out, alert);
        text_add(out, "\n");
    }
    if (json_get_text(page, "next"))
        text_addf(out, "More with cursor=%s\n", json_get_text(page, "next"));
}

static const char *escape_of(char letter)
{
    switch (letter) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '@':
        return "@" ZERO_WIDTH_SPACE;
    case ']':
        return "]" ZERO_WIDTH_SPACE;
    default:
        return NULL;
    }
}

void alert_chat_text(struct text *out, const json_t *alert, const char *hub_url)
{
    struct text plain = {0};
    add_alert(&plain, alert);
    for (const char *at = text_get(&plain); *at; at++) {
        if (escape_of(*at))
            text_add(out, escape_of(*at));
        else
            text_append(out, at, 1);
    }
    text_fini(&plain);
    if (hub_url && json_get_text(alert, "job_id"))
        text_addf(out, "\n%s/#/jobs/%s", hub_url, json_get_text(alert, "job_id"));
    else if (hub_url)
        text_addf(out, "\n%s/#/machines", hub_url);
}
