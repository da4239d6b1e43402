#include "testfiles/dataset.h"

#include "base/numbers.h"
#include "os/os.h"
#include "spec/bridge.h"
#include "testfiles/corpus.h"
#include "testfiles/site_corpus.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void list_generated(struct dataset *dataset, const json_t *settings)
{
    struct file_totals totals = rules_file_totals(settings);
    dataset->groups = json_array();
    dataset->file_count = totals.count;
    dataset->bytes = totals.bytes;
    dataset->largest_file = totals.largest;
    json_int_t copies = json_get_integer(settings, "copies");
    enum file_set_kind kind =
        json_text_is(settings, "encoding", "utf8") ? FILE_SET_TEXT : FILE_SET_DATA;
    FOR_EACH_ITEM (size, i, json_object_get(settings, "file_sizes")) {
        struct short_text name =
            file_set_name((struct file_set){.kind = kind, .size = json_integer_value(size)});
        /* A size that is listed twice means two different files. */
        json_int_t first = json_get_integer(dataset->file_sets, name.text);
        json_set_integer(dataset->file_sets, name.text, first + copies);
        json_array_append_new(dataset->groups,
                              json_pack("{s:s, s:O, s:I, s:I}", "directory", name.text, "size",
                                        size, "first", first, "count", copies));
    }
}

static json_t *list_site(json_t *file_sets)
{
    struct short_text file_set = file_set_name((struct file_set){.kind = FILE_SET_SITE});
    json_set_integer(file_sets, file_set.text, SITE_FILES);
    json_t *files = json_array();
    for (int index = 0; index < SITE_FILES; index++)
        json_array_append_new(files, json_pack("{s:o, s:I}", "path",
                                               json_sprintf("%s/%d", file_set.text, index), "size",
                                               (json_int_t)site_file_size(index)));
    return files;
}

int dataset_init(struct dataset *dataset, const json_t *settings,
                 const struct file_cache *file_cache, const json_t *corpora, struct error *error)
{
    *dataset = (struct dataset){.directory_fd = file_cache ? file_cache_fd(file_cache) : -1,
                                .file_sets = json_object()};
    const char *corpus = json_get_text(settings, "corpus");
    if (!corpus)
        list_generated(dataset, settings);
    else if (string_is(corpus, "site"))
        dataset->files = list_site(dataset->file_sets);
    else if (json_get_text(corpora, corpus))
        dataset->files = corpus_list(json_get_text(corpora, corpus), error);
    else
        error_at(error, ERROR_INVALID, "corpus", "this machine has no corpus named %s", corpus);

    dataset->written = json_text_is(settings, "workload", "write");
    if (dataset->written)
        json_object_clear(dataset->file_sets);
    FOR_EACH_ITEM (file, i, dataset->files) {
        dataset->file_count++;
        dataset->bytes += json_get_integer(file, "size");
        dataset->largest_file = larger(dataset->largest_file, json_get_integer(file, "size"));
    }
    return dataset->groups || dataset->files ? 0 : -1;
}

void dataset_fini(struct dataset *dataset)
{
    json_decref(dataset->files);
    json_decref(dataset->groups);
    json_decref(dataset->file_sets);
}

static int visit_file(const struct dataset *dataset, const char *path, int64_t size,
                      dataset_visitor *visit, void *context, struct error *error)
{
    int fd = openat(dataset->directory_fd, path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool failed = fd < 0 || visit(fd, size, context);
    files_close(&fd);
    return failed ? error_from_errno(error, "cannot use the file %s", path) : 0;
}

int dataset_each_file(const struct dataset *dataset, dataset_visitor *visit, void *context,
                      struct error *error)
{
    if (dataset->written)
        return 0;
    FOR_EACH_ITEM (file, i, dataset->files)
        if (visit_file(dataset, json_get_text(file, "path"), json_get_integer(file, "size"), visit,
                       context, error))
            return -1;
    FOR_EACH_ITEM (group, i, dataset->groups) {
        int64_t first = json_get_integer(group, "first");
        int64_t end = first + json_get_integer(group, "count");
        for (int64_t index = first; index < end; index++) {
            char path[96];
            snprintf(path, sizeof path, "%s/%" PRId64, json_get_text(group, "directory"), index);
            if (visit_file(dataset, path, json_get_integer(group, "size"), visit, context, error))
                return -1;
        }
    }
    return 0;
}
