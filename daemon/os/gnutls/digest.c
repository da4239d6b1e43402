/* Digests, for systems that bring none. The calls fail only in a broken installation. */

#include "os/os.h"
#include "os/secret.h"

#include <gnutls/crypto.h>
#include <stdlib.h>
#include <string.h>

void digest_sha256(const void *bytes, size_t length, unsigned char *digest)
{
    if (gnutls_hash_fast(GNUTLS_DIG_SHA256, bytes, length, digest))
        abort();
}

struct secret secret_sign(const struct secret *key, const char *text)
{
    unsigned char digest[SECRET_LENGTH / 2];
    if (gnutls_hmac_fast(GNUTLS_MAC_SHA256, key->text, SECRET_LENGTH, text, strlen(text), digest))
        abort();
    return secret_from_bytes(digest);
}
