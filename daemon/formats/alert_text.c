/* Alerts in words. */
#include "formats/formats.h"

#include <limits.h>
#include <string.h>

#define ZERO_WIDTH_SPACE "\xE2\x80\x8B"

enum { MAX_LINES = 10 };

void alert_text(struct text *out, const struct alert *alert)
{
    struct alert_subject about = alert->subject ? *alert->subject : (struct alert_subject){0};
    size_t count = 0;
    switch (alert->kind) {
    case ALERT_JOB_FAILED:
        text_addf(out, "Job %s (%s) failed:", about.job_id, about.title);
        count = alert->failures.count;
        for (size_t i = 0; i < count && i < MAX_LINES; i++) {
            const struct alert_failure *failure = &alert->failures.items[i];
            text_addf(out, failure->machine ? "\n- %s: " : "\n- ", failure->machine);
            text_add_printable(out, failure->error ? failure->error : "no reason was given");
        }
        break;
    case ALERT_CHANGE_POINTS:
        text_addf(out, "Job %s (%s) confirms a change:", about.job_id, about.title);
        FOR_EACH (step, alert->together) {
            text_add(out, "\n");
            joint_step_add_text(out, step);
        }
        count = alert->changes.count;
        for (size_t i = 0; i < count && i < MAX_LINES; i++) {
            text_add(out, "\n- ");
            change_add_text(out, &alert->changes.items[i]);
        }
        break;
    case ALERT_CASES_LAPSED:
        text_addf(out, "Scheduled job %s (%s) no longer gives usable runs for:", about.job_id,
                  about.title);
        count = alert->cases.count;
        for (size_t i = 0; i < count && i < MAX_LINES; i++) {
            const struct lapsed_case *run = &alert->cases.items[i];
            text_addf(out, "\n- %s on %s: ", run->name, run->machine);
            text_add_printable(out, run->reason ? run->reason : run_state_names[run->state]);
        }
        break;
    case ALERT_SCHEDULE_REFUSED:
        text_addf(out, "Schedule %s no longer makes jobs. %s", about.title, alert->error);
        break;
    case ALERT_MACHINE_LOST:
        text_addf(out, "Machine %s is lost: its agent has stopped answering.", alert->machine);
        break;
    default:
        text_add(out, "This alert is of a kind that this release does not know.");
    }
    if (count > MAX_LINES)
        text_addf(out, "\n- and %zu more", count - MAX_LINES);
}

void alert_chat_text(struct text *out, const struct alert *alert, const char *hub_url)
{
    static const char *const escapes[UCHAR_MAX + 1] = {['&'] = "&amp;",
                                                       ['<'] = "&lt;",
                                                       ['>'] = "&gt;",
                                                       ['@'] = ("@" ZERO_WIDTH_SPACE),
                                                       [']'] = ("]" ZERO_WIDTH_SPACE)};
    LOCAL_TEXT(plain);
    alert_text(&plain, alert);
    for (const char *at = text_get(&plain); *at; at++) {
        const char *escape = escapes[(unsigned char)*at];
        text_append(out, escape ? escape : at, escape ? strlen(escape) : 1);
    }
    if (hub_url && alert->subject && alert->subject->job_id)
        text_addf(out, "\n%s/#/jobs/%s", hub_url, alert->subject->job_id);
    else if (hub_url)
        text_addf(out, "\n%s/#/machines", hub_url);
}
