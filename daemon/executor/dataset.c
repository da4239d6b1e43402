#include "executor/dataset.h"

#include "base/files.h"
#include "spec/rules.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void dataset_init(struct dataset *dataset, const json_t *settings, const struct stock *stock)
{
    struct file_totals totals = rules_file_totals(settings);
    *dataset = (struct dataset){.directory_fd = stock_fd(stock),
                                .groups = json_array(),
                                .shelves = json_object(),
                                .file_count = totals.count,
                                .bytes = totals.bytes,
                                .largest_file = totals.largest};
    json_int_t copies = json_get_integer(settings, "copies");
    enum shelf_kind kind = json_text_is(settings, "encoding", "utf8") ? SHELF_TEXT : SHELF_DATA;
    FOR_EACH_ITEM (size, i, json_object_get(settings, "file_sizes")) {
        struct short_text name =
            shelf_name((struct shelf){.kind = kind, .size = json_integer_value(size)});
        /* A size that is listed twice means two different files. */
        json_int_t first = json_get_integer(dataset->shelves, name.text);
        json_set_integer(dataset->shelves, name.text, first + copies);
        json_array_append_new(dataset->groups,
                              json_pack("{s:s, s:O, s:I, s:I}", "directory", name.text, "size",
                                        size, "first", first, "count", copies));
    }
}

void dataset_fini(struct dataset *dataset)
{
    json_decref(dataset->groups);
    json_decref(dataset->shelves);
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
