/* Tells systemd how far the service is, by the protocol of sd_notify(3). */
#pragma once

/* Such as "READY=1". Does nothing unless NOTIFY_SOCKET is set. */
void supervisor_tell(const char *state);
