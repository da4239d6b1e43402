#include "http/certificate.h"

#include "os/os.h"

#include <stdlib.h>

static gnutls_datum_t datum_of(const struct text *text)
{
    return (gnutls_datum_t){(unsigned char *)text_get(text), (unsigned)text->length};
}

static int read_files(struct certificate *certificate, const char *chain_file, const char *key_file,
                      struct error *error)
{
    if (files_read_small(chain_file, &certificate->chain))
        return error_from_errno(error, "tls-cert: cannot read %s", chain_file);
    if (files_read_small(key_file, &certificate->key))
        return error_from_errno(error, "tls-key: cannot read %s", key_file);
    gnutls_datum_t chain = datum_of(&certificate->chain);
    gnutls_datum_t key = datum_of(&certificate->key);
    int status = gnutls_certificate_allocate_credentials(&certificate->credentials);
    if (status >= 0)
        status = gnutls_certificate_set_x509_key_mem(certificate->credentials, &chain, &key,
                                                     GNUTLS_X509_FMT_PEM);
    if (status >= 0)
        return 0;
    return error_set(
        error, ERROR_INVALID,
        "tls-cert and tls-key: %s and %s must be a certificate and its key, in PEM and "
        "without a passphrase. %s",
        chain_file, key_file, gnutls_strerror(status));
}

struct certificate *certificate_load(const char *chain_file, const char *key_file,
                                     struct error *error)
{
    struct certificate *certificate = certificate_hold(xcalloc(1, sizeof *certificate));
    if (read_files(certificate, chain_file, key_file, error) == 0)
        return certificate;
    certificate_release(certificate);
    return NULL;
}

struct certificate *certificate_hold(struct certificate *certificate)
{
    if (certificate)
        certificate->holders++;
    return certificate;
}

void certificate_release(struct certificate *certificate)
{
    if (!certificate || --certificate->holders)
        return;
    if (certificate->credentials)
        gnutls_certificate_free_credentials(certificate->credentials);
    text_fini(&certificate->chain);
    text_fini(&certificate->key);
    free(certificate);
}
