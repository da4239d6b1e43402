/* Alerts in words, and as webhooks get them. */
#include "formats/formats.h"

#include <limits.h>
#include <string.h>

#define ZERO_WIDTH_SPACE "\xE2\x80\x8B"

enum {
    MAX_LINES = 10,
    /* In bytes. Mattermost takes 16,383 characters in a message, and 300,000 bytes in a request. */
    MAX_CHAT_TEXT = 12000,
    MAX_POST = 100000,
};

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
        for (size_t i = 0; i < alert->together.count && i < MAX_LINES; i++) {
            text_add(out, "\n");
            joint_step_add_text(out, &alert->together.items[i]);
        }
        if (alert->together.count > MAX_LINES)
            text_addf(out, "\n%zu more groups of series stepped together.",
                      alert->together.count - MAX_LINES);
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

static void add_chat_text(struct text *out, const struct alert *alert, const char *hub_url)
{
    static const char *const escapes[UCHAR_MAX + 1] = {['&'] = "&amp;",
                                                       ['<'] = "&lt;",
                                                       ['>'] = "&gt;",
                                                       ['@'] = ("@" ZERO_WIDTH_SPACE),
                                                       [']'] = ("]" ZERO_WIDTH_SPACE)};
    LOCAL_TEXT(plain);
    alert_text(&plain, alert);
    for (const char *at = text_get(&plain); *at; at++) {
        bool starts_character = ((unsigned char)*at & 0xC0) != 0x80;
        if (out->length >= MAX_CHAT_TEXT && starts_character) {
            text_add(out, "...");
            break;
        }
        const char *escape = escapes[(unsigned char)*at];
        text_append(out, escape ? escape : at, escape ? strlen(escape) : 1);
    }
    if (hub_url && alert->subject && alert->subject->job_id)
        text_addf(out, "\n%s/#/jobs/%s", hub_url, alert->subject->job_id);
    else if (hub_url)
        text_addf(out, "\n%s/#/machines", hub_url);
}

/* An alert whose lists may be cut short, with their whole lengths. */
struct posted_alert {
    struct alert *alert;
    int64_t failure_count;
    int64_t change_count;
    int64_t together_count;
    int64_t case_count;
};

#define RECORD struct posted_alert
PRIVATE_RECORD_TYPE(posted_alert_type, NULL, NULL) = {
    NESTED(alert, FIELD_POINTER, alert_type, INLINE),
    FIELD(failure_count, OPTIONAL),
    FIELD(change_count, OPTIONAL),
    FIELD(together_count, OPTIONAL),
    FIELD(case_count, OPTIONAL),
    {0},
};
#undef RECORD

struct post {
    const char *text;
    struct posted_alert alert;
};

#define RECORD struct post
PRIVATE_RECORD_TYPE(post_type, NULL, NULL) = {
    FIELD(text, VERBATIM), NESTED(alert, FIELD_RECORD, posted_alert_type, 0), {0}};
#undef RECORD

static int64_t count_if_any(size_t count)
{
    return count ? (int64_t)count : NONE;
}

char *alert_webhook_body(struct arena *arena, const struct alert *alert, const char *hub_url)
{
    LOCAL_TEXT(chat);
    add_chat_text(&chat, alert, hub_url);
    struct alert cut = *alert;
    struct post post = {text_get(&chat),
                        {&cut, count_if_any(cut.failures.count), count_if_any(cut.changes.count),
                         count_if_any(cut.together.count), count_if_any(cut.cases.count)}};
    size_t *counts[] = {&cut.failures.count, &cut.changes.count, &cut.together.count,
                        &cut.cases.count};
    for (;;) {
        LOCAL_TEXT(body);
        text_add_record(&body, &post_type, &post, IN_REPLY);
        size_t *longest = counts[0];
        for (size_t i = 1; i < COUNT_OF(counts); i++)
            longest = *counts[i] > *longest ? counts[i] : longest;
        if (body.length <= MAX_POST || !*longest)
            return arena_take_text(arena, &body);
        *longest /= 2;
    }
}
