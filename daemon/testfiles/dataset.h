/* The files that one case reads or makes. */
#pragma once

#include "model/sample.h"
#include "testfiles/file_cache.h"

/* The name of the generated corpus, which every machine has. */
#define SITE_CORPUS "site"

struct dataset {
    int directory_fd;          /* borrowed; the paths are relative to it */
    struct file_groups groups; /* of generated files */
    struct listed_files files; /* or else, those of a corpus */
    const char *tree;          /* or else, whatever this folder holds at the time */
    struct file_totals totals;
    bool made_by_case;       /* so none exists beforehand */
    bool changed_by_case;    /* so they are its job's own */
    bool in_small_pages;     /* the page cache is to hold them so */
    struct file_sets needed; /* from the file cache */
};

/* The users' corpora, as one job sees them. Each is walked once, when a case first needs it. */
struct corpora {
    struct map directories;            /* by name */
    const struct cancel_token *cancel; /* optional */
    struct index listings;             /* starts empty */
};

/* Without a file cache, the files are only listed. All uses of `corpora` need the same arena. */
int dataset_init(struct arena *arena, struct dataset *dataset, const struct bench_case *bench,
                 const struct file_cache *file_cache, struct corpora *corpora, struct error *error);

typedef int file_visitor(int fd, int64_t size, void *context);
/* Opens each file in turn, with these flags too. Stops at a visitor that fails, which must leave
 * errno set. */
int dataset_each_file(const struct dataset *dataset, int flags, file_visitor *visit, void *context,
                      struct error *error);
