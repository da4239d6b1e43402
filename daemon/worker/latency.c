#include "worker/latency.h"

#include "base/alloc.h"
#include "stats/histogram.h"

#include <pthread.h>

struct recorder {
    struct histogram histogram;
    struct recorder *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct recorder *recorders;

void latency_record(int64_t nanoseconds)
{
    static _Thread_local struct recorder *own;
    if (!own) {
        own = xcalloc(1, sizeof *own);
        pthread_mutex_lock(&lock);
        own->next = recorders;
        recorders = own;
        pthread_mutex_unlock(&lock);
    }
    histogram_add(&own->histogram, nanoseconds, 1);
}

void latency_reset(void)
{
    for (struct recorder *recorder = recorders; recorder; recorder = recorder->next)
        recorder->histogram = (struct histogram){0};
}

json_t *latency_to_json(void)
{
    struct histogram all = {0};
    for (const struct recorder *recorder = recorders; recorder; recorder = recorder->next)
        histogram_merge(&all, &recorder->histogram);
    return all.total ? histogram_to_json(&all) : NULL;
}
