/* Preloaded, this makes libcurl act like a build that has a bundle of authorities and no directory
 * of them. The bundle is the file that TEST_BUNDLE names. */
#include <curl/curl.h>
#include <dlfcn.h>
#include <stdlib.h>

CURL *curl_easy_init(void)
{
    CURL *(*real_init)(void) = (CURL * (*)(void)) dlsym(RTLD_NEXT, "curl_easy_init");
    CURL *transfer = real_init();
    curl_easy_setopt(transfer, CURLOPT_CAINFO, getenv("TEST_BUNDLE"));
    curl_easy_setopt(transfer, CURLOPT_CAPATH, NULL);
    return transfer;
}
