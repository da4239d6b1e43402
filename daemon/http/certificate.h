/* The hub's certificate chain and key. A connection keeps the one with which it began, so they are
 * counted. Only one thread uses them at a time. */
#pragma once

#include "base/error.h"

#include <gnutls/gnutls.h>

struct certificate {
    struct text chain; /* this and the key are PEM */
    struct text key;
    gnutls_certificate_credentials_t credentials;
    size_t holders;
};

/* The caller holds the result. Fails unless the key belongs to the certificate. */
struct certificate *certificate_load(const char *chain_file, const char *key_file,
                                     struct error *error);
/* Both accept NULL. */
struct certificate *certificate_hold(struct certificate *certificate);
void certificate_release(struct certificate *certificate);
