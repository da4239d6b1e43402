#include "preflight.h"

#include "agent/uplink.h"
#include "base/command.h"
#include "http/listener.h"
#include "http/tokens.h"

#include <gnutls/gnutls.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* `suffix` is "/." for directories. */
static int check_paths(const json_t *options, const char *option, const char *suffix, int mode,
                       const char *taken_names, struct error *error)
{
    json_t *taken = json_words(taken_names);
    int result = 0;
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(options, option), name, value) {
        char *path = xasprintf("%s%s", json_string_value(value), suffix);
        if (!result && json_has_text(taken, name))
            result = error_set(error, ERROR_INVALID, "%s: %s is built in; choose another name",
                               option, name);
        if (!result && access(path, mode))
            result = error_from_errno(error, "%s %s: cannot use %s", option, name,
                                      json_string_value(value));
        free(path);
    }
    json_decref(taken);
    return result;
}

static int check_path(const json_t *options, const char *option, int mode, struct error *error)
{
    const char *path = json_get_text(options, option);
    return path && access(path, mode) ? error_from_errno(error, "%s: cannot use %s", option, path)
                                      : 0;
}

static int check_state_dir(const json_t *options, struct error *error)
{
    const char *directory = json_get_text(options, "state-dir");
    if (!directory)
        return error_set(error, ERROR_INVALID, "HOME is not set; give --state-dir");
    char *inside = xasprintf("%s/.", directory);
    int result = access(inside, W_OK) && errno != ENOENT
                     ? error_from_errno(error, "state-dir: cannot use %s", directory)
                     : 0;
    free(inside);
    return result;
}

static int check_certificate(const json_t *options, struct error *error)
{
    gnutls_certificate_credentials_t credentials;
    if (!json_get_text(options, "tls-cert") ||
        gnutls_certificate_allocate_credentials(&credentials))
        return 0;
    int status = gnutls_certificate_set_x509_key_file(
        credentials, json_get_text(options, "tls-cert"), json_get_text(options, "tls-key"),
        GNUTLS_X509_FMT_PEM);
    gnutls_certificate_free_credentials(credentials);
    return status < 0 ? error_set(error, ERROR_INVALID, "tls-cert and tls-key: %s",
                                  gnutls_strerror(status))
                      : 0;
}

static int check_slurm(const json_t *options, struct error *error)
{
    json_t *sbatch = command_locate("sbatch");
    bool lacking =
        json_object_size(json_object_get(options, "slurm")) && !json_string_length(sbatch);
    json_decref(sbatch);
    return lacking ? error_set(error, ERROR_INVALID, "slurm: sbatch is not on PATH") : 0;
}

static int check_hub(const json_t *options, struct error *error)
{
    const char *token_file = json_get_text(options, "token-file");
    struct tokens *tokens = token_file ? tokens_load(token_file, error) : NULL;
    bool failed = (token_file && !tokens) ||
                  listener_check(json_get_text(options, "listen"), !token_file, error) ||
                  check_certificate(options, error) || check_slurm(options, error);
    tokens_destroy(tokens);
    return failed ? -1 : 0;
}

static int check_agent(const json_t *options, struct error *error)
{
    struct uplink uplink = {0};
    int result = uplink_init(&uplink, options, error);
    uplink_fini(&uplink);
    return result;
}

int preflight_run(const json_t *options, struct error *error)
{
    if (json_array_size(json_object_get(options, "doubts")))
        return error_set(error, ERROR_INVALID, "the configuration is ambiguous");
    if (check_state_dir(options, error) || check_paths(options, "target", "/.", W_OK, "", error) ||
        check_paths(options, "corpus", "/.", R_OK, "site", error) ||
        check_paths(options, "runtime", "", X_OK, "native go", error) ||
        check_path(options, "worker", X_OK, error) || check_path(options, "ca-file", R_OK, error) ||
        (json_get_text(options, "join") ? check_agent : check_hub)(options, error))
        return -1;
    puts("the configuration is sound");
    return 0;
}
