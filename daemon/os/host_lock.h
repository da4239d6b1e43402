/* Keeps the benchd processes of one host out of each other's way, whoever runs them. The locks are
 * files beside `path`, held through a descriptor: closing it, or dying, releases one. */
#pragma once

#include "os/os.h"

/* For a whole job. Returns the descriptor, or -1. */
int host_lock_for_job(const char *path, bool exclusive, const struct cancel_token *cancel);
/* For one sample of an exclusive job: nobody syncs or checkpoints a database meanwhile. */
int host_lock_for_sample(const char *path, const struct cancel_token *cancel);
/* Permission to use the disk, without waiting: false while a sample is taken. Close *fd afterwards.
 */
bool host_lock_for_disk_work(const char *path, int *fd);
/* The same for start-up, waiting for the sample to end. Returns the descriptor, or -1. */
int host_lock_await_disk_work(const char *path, struct error *error);
