/* The listening socket. */
#pragma once

#include "base/error.h"

#include <stdbool.h>

struct listener {
    int fd;
    char url[128];
};

/* `address` is HOST:PORT, with an IPv6 host in brackets. */
int listener_open(struct listener *listener, const char *address, bool loopback_only,
                  const char *scheme, struct error *error);
/* Whether it would be tried, without opening anything. */
int listener_check(const char *address, bool loopback_only, struct error *error);
