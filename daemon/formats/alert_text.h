/* Alerts in words. */
#pragma once

#include "model/alert.h"

void alert_text(struct text *out, const struct alert *alert);
/* For Slack and Mattermost: nothing that a user wrote can disguise a link or notify a channel.
 * `hub_url` is optional. */
void alert_chat_text(struct text *out, const struct alert *alert, const char *hub_url);
