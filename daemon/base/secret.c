#include "base/secret.h"

#include <gnutls/crypto.h>
#include <gnutls/gnutls.h>
#include <stdlib.h>
#include <string.h>

enum { SECRET_BYTES = SECRET_LENGTH / 2 };

/* `status` is that of the call that filled `bytes`, which fails only in a broken installation. */
static struct secret in_hexadecimal(int status, unsigned char *bytes)
{
    struct secret secret;
    if (status || gnutls_hex_encode(&(gnutls_datum_t){bytes, SECRET_BYTES}, secret.text,
                                    &(size_t){sizeof secret.text}))
        abort();
    return secret;
}

struct secret secret_generate(void)
{
    unsigned char bytes[SECRET_BYTES];
    return in_hexadecimal(gnutls_rnd(GNUTLS_RND_KEY, bytes, sizeof bytes), bytes);
}

struct secret secret_digest(const char *text)
{
    unsigned char digest[SECRET_BYTES];
    return in_hexadecimal(gnutls_hash_fast(GNUTLS_DIG_SHA256, text, strlen(text), digest), digest);
}

struct secret secret_sign(const struct secret *key, const char *text)
{
    unsigned char digest[SECRET_BYTES];
    int status =
        gnutls_hmac_fast(GNUTLS_MAC_SHA256, key->text, SECRET_LENGTH, text, strlen(text), digest);
    return in_hexadecimal(status, digest);
}

bool secret_is(const struct secret *secret, const char *text)
{
    return strlen(text) == SECRET_LENGTH && gnutls_memcmp(secret->text, text, SECRET_LENGTH) == 0;
}
