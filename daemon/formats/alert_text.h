/* Alerts in words. */
#pragma once

#include "base/json.h"

/* A page of them. */
void alerts_text(struct text *out, const json_t *page);
/* For Slack and Mattermost: nothing that a user wrote can disguise a link or notify a channel.
 * `hub_url` is optional. */
void alert_chat_text(struct text *out, const json_t *alert, const char *hub_url);
