#include "protocol/http_client.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/numbers.h"

#include <curl/curl.h>
#include <stdlib.h>

#define LARGEST_ANSWER (256 * MIB)
/* Where libcurl cannot wait on a cancel token. */
#define CANCEL_LOOK_INTERVAL (200 * MILLISECOND)

struct http_client {
    CURLM *driver; /* so that a transfer can wait on the cancel token too */
    CURL *transfer;
    /* In libcurl a file of authorities replaces the system's, and not every build can be given two.
     * So with such a file there is a handle for each, and `transfer` is the one that worked last.
     */
    CURL *other_trust;
};

struct reception {
    CURL *transfer;
    const int *download_fd;
    struct text *received;
};

static size_t collect(char *bytes, size_t size, size_t count, void *context)
{
    const struct reception *reception = context;
    struct text *received = reception->received;
    long status = 0;
    curl_easy_getinfo(reception->transfer, CURLINFO_RESPONSE_CODE, &status);
    if (reception->download_fd && status / 100 == 2)
        return files_write_all(*reception->download_fd, bytes, size * count) ? 0 : size * count;
    if (received->length > LARGEST_ANSWER)
        return 0;
    text_append(received, bytes, size * count);
    return size * count;
}

static CURL *create_transfer(bool direct)
{
    CURL *transfer = curl_easy_init();
    curl_easy_setopt(transfer, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(transfer, CURLOPT_USERAGENT, "benchd/" PACKAGE_VERSION);
    curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, collect);
    /* Windows would refuse a lab's own authority for having no list of revoked certificates. */
    long checks = CURLSSLOPT_REVOKE_BEST_EFFORT;
    if (tls_substitute_authorities()) {
        curl_easy_setopt(transfer, CURLOPT_CAINFO, tls_substitute_authorities());
        checks |= CURLSSLOPT_NO_PARTIALCHAIN; /* Wine has no such chains */
    }
    curl_easy_setopt(transfer, CURLOPT_SSL_OPTIONS, checks);
    if (direct)
        curl_easy_setopt(transfer, CURLOPT_PROXY, "");
    return transfer;
}

void http_client_set_up(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

struct http_client *http_client_create(const char *ca_file, bool direct)
{
    struct http_client *client = xcalloc(1, sizeof *client);
    client->driver = curl_multi_init();
    client->transfer = create_transfer(direct);
    if (ca_file) {
        curl_easy_setopt(client->transfer, CURLOPT_CAINFO, ca_file);
        client->other_trust = create_transfer(direct);
    }
    return client;
}

void http_client_destroy(struct http_client *client)
{
    if (!client)
        return;
    curl_easy_cleanup(client->transfer);
    curl_easy_cleanup(client->other_trust);
    curl_multi_cleanup(client->driver);
    free(client);
}

static curl_off_t bytes_moved(CURL *transfer)
{
    curl_off_t sent = 0;
    curl_off_t received = 0;
    curl_easy_getinfo(transfer, CURLINFO_SIZE_UPLOAD_T, &sent);
    curl_easy_getinfo(transfer, CURLINFO_SIZE_DOWNLOAD_T, &received);
    return sent + received;
}

static CURLcode drive(struct http_client *client, const struct http_post *post)
{
    struct curl_waitfd cancel = {(curl_socket_t)post->cancel->fd, CURL_WAIT_POLLIN, 0};
    bool wakes = post->cancel->fd >= 0;
    int64_t longest_wait = wakes ? HOUR : CANCEL_LOOK_INTERVAL;
    int64_t moved_ns = clock_steady_ns();
    curl_off_t moved = 0;
    int running = 1;
    while (curl_multi_perform(client->driver, &running) == CURLM_OK && running) {
        int64_t now = clock_steady_ns();
        if (bytes_moved(client->transfer) != moved)
            moved_ns = now;
        moved = bytes_moved(client->transfer);
        int64_t left = smaller(moved_ns + post->patience_ns, post->cancel->deadline_ns) - now;
        if (left <= 0 || cancel_due(post->cancel))
            return CURLE_OPERATION_TIMEDOUT;
        curl_multi_poll(client->driver, &cancel, wakes,
                        (int)divide_up(smaller(left, longest_wait), MILLISECOND), NULL);
    }
    const CURLMsg *message = curl_multi_info_read(client->driver, &running);
    return message ? message->data.result : CURLE_FAILED_INIT;
}

static enum error_kind kind_of(long status)
{
    static const enum error_kind kinds[500] = {[401] = ERROR_UNAUTHENTICATED,
                                               [403] = ERROR_FORBIDDEN,
                                               [404] = ERROR_NOT_FOUND,
                                               [408] = ERROR_BUSY,
                                               [409] = ERROR_CONFLICT,
                                               [413] = ERROR_TOO_LARGE,
                                               [429] = ERROR_BUSY};
    if (status >= 500)
        return ERROR_BUSY;
    return kinds[status] ? kinds[status] : ERROR_INVALID;
}

static bool is_untrusted(CURLcode outcome)
{
    return outcome == CURLE_PEER_FAILED_VERIFICATION || outcome == CURLE_SSL_CACERT_BADFILE;
}

static int check_answer(CURLcode outcome, long status, const json_t *problem, struct error *error)
{
    if (is_untrusted(outcome))
        return error_set(error, ERROR_FORBIDDEN,
                         "%s; --ca-file names the authority to trust, and the address must be one "
                         "that the certificate lists",
                         curl_easy_strerror(outcome));
    if (outcome != CURLE_OK)
        return error_set(error, ERROR_BUSY, "%s", curl_easy_strerror(outcome));
    if (status / 100 == 2)
        return 0;
    enum error_kind kind = kind_of(status);
    const char *detail = json_get_text(problem, "detail");
    if (!detail)
        return error_set(error, kind, "HTTP status %ld", status);
    return error_at(error, kind, json_get_text_or(problem, "field", ""), "%s", detail);
}

static CURLcode exchange(struct http_client *client, const struct http_post *post,
                         struct http_answer *answer, struct text *received)
{
    CURL *transfer = client->transfer;
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    FOR_EACH (header, post->headers)
        headers = curl_slist_append(headers, *header);
    curl_easy_setopt(transfer, CURLOPT_URL, post->url);
    curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(transfer, CURLOPT_POSTFIELDS, post->body);
    struct reception reception = {transfer, post->download_fd, received};
    curl_easy_setopt(transfer, CURLOPT_WRITEDATA, &reception);

    curl_multi_add_handle(client->driver, transfer);
    CURLcode outcome = drive(client, post);
    *answer = (struct http_answer){.hung_up = outcome == CURLE_GOT_NOTHING};
    if (outcome == CURLE_OK) {
        curl_off_t seconds = 0;
        curl_easy_getinfo(transfer, CURLINFO_RESPONSE_CODE, &answer->status);
        curl_easy_getinfo(transfer, CURLINFO_RETRY_AFTER, &seconds);
        answer->retry_after_ns = clamp(seconds, 0, DAY / SECOND) * SECOND;
    }
    curl_multi_remove_handle(client->driver, transfer);
    curl_slist_free_all(headers);
    return outcome;
}

static void switch_trust(struct http_client *client)
{
    CURL *former = client->transfer;
    client->transfer = client->other_trust;
    client->other_trust = former;
}

int http_client_post(struct arena *arena, struct http_client *client, const struct http_post *post,
                     struct http_answer *answer, struct error *error)
{
    LOCAL_TEXT(received);
    CURLcode outcome = exchange(client, post, answer, &received);
    /* Nothing was sent to a server that is not trusted, so nothing is repeated. */
    if (is_untrusted(outcome) && client->other_trust) {
        switch_trust(client);
        CURLcode second = exchange(client, post, answer, &received);
        if (is_untrusted(second))
            switch_trust(client);
        else
            outcome = second;
    }
    bool needs_body = post->answer_type || answer->status / 100 != 2;
    json_auto_t *json = needs_body ? json_loads(text_get(&received), 0, NULL) : NULL;
    if (post->answer_type && json_is_object(json)) {
        answer->record = record_create(arena, post->answer_type);
        record_from_json(arena, post->answer_type, answer->record, json);
    }
    return check_answer(outcome, answer->status, json, error);
}

static char *part_of(struct arena *arena, const char *url, CURLUPart part)
{
    CURLU *parsed = curl_url();
    char *text = NULL;
    if ((string_starts_with(url, "http://") || string_starts_with(url, "https://")) &&
        curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK)
        curl_url_get(parsed, part, &text, 0);
    char *copy = arena_strdup(arena, text);
    curl_free(text);
    curl_url_cleanup(parsed);
    return copy;
}

char *http_url_host(struct arena *arena, const char *url)
{
    return part_of(arena, url, CURLUPART_HOST);
}

char *http_url_path(struct arena *arena, const char *url)
{
    return part_of(arena, url, CURLUPART_PATH);
}
