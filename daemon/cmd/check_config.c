#include "cmd/check_config.h"

#include "agent/hub_client.h"
#include "http/listener.h"
#include "os/os.h"
#include "protocol/tokens.h"

#include <gnutls/gnutls.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_usable(const char *path, mode_t type, int mode)
{
    struct stat status;
    if (stat(path, &status) || access(path, mode))
        return false;
    errno = type == S_IFDIR ? ENOTDIR : EISDIR;
    return S_ISDIR(status.st_mode) == (type == S_IFDIR);
}

static int check_paths(const json_t *options, const char *option, mode_t type, int mode,
                       const char *taken_names, struct error *error)
{
    json_t *taken = json_words(taken_names);
    int result = 0;
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(options, option), name, value) {
        if (!result && json_has_text(taken, name))
            result = error_set(error, ERROR_INVALID, "%s: %s is built in; choose another name",
                               option, name);
        if (!result && !is_usable(json_string_value(value), type, mode))
            result = error_from_errno(error, "%s %s: cannot use %s", option, name,
                                      json_string_value(value));
    }
    json_decref(taken);
    return result;
}

static int check_file(const json_t *options, const char *option, int mode, struct error *error)
{
    const char *path = json_get_text(options, option);
    return path && !is_usable(path, S_IFREG, mode)
               ? error_from_errno(error, "%s: cannot use %s", option, path)
               : 0;
}

/* One that is missing is made at start-up. */
static int check_own_directory(const json_t *options, const char *option, struct error *error)
{
    const char *path = json_get_text(options, option);
    return path && !is_usable(path, S_IFDIR, W_OK) && errno != ENOENT
               ? error_from_errno(error, "%s: cannot use %s", option, path)
               : 0;
}

static int check_host_lock(const json_t *options, struct error *error)
{
    char *copy = xstrdup(json_get_text(options, "host-lock"));
    const char *directory = dirname(copy);
    int result = is_usable(directory, S_IFDIR, X_OK)
                     ? 0
                     : error_from_errno(error, "host-lock: cannot use %s", directory);
    free(copy);
    return result;
}

static int check_state_dir(const json_t *options, struct error *error)
{
    return json_get_text(options, "state-dir")
               ? check_own_directory(options, "state-dir", error)
               : error_set(error, ERROR_INVALID, "HOME is not set; give --state-dir");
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
    struct hub_client hub_client = {0};
    int result = hub_client_init(&hub_client, options, error);
    hub_client_fini(&hub_client);
    return result;
}

int check_config(const json_t *options, struct error *error)
{
    if (json_array_size(json_object_get(options, "doubts")))
        return error_set(error, ERROR_INVALID, "the configuration is ambiguous");
    if (check_state_dir(options, error) || check_host_lock(options, error) ||
        check_own_directory(options, "slurm-logs", error) ||
        check_paths(options, "target", S_IFDIR, W_OK, "", error) ||
        check_paths(options, "corpus", S_IFDIR, R_OK, "site", error) ||
        check_paths(options, "runtime", S_IFREG, X_OK, "native go", error) ||
        check_file(options, "worker", X_OK, error) || check_file(options, "ca-file", R_OK, error) ||
        (json_get_text(options, "join") ? check_agent : check_hub)(options, error))
        return -1;
    puts("the configuration is sound");
    return 0;
}
