#include "hub/export.h"

#include "store/archive.h"

/* BRIDGE */
bool export_add_piece(struct text *out, struct db *db, struct export_position *position)
{
    json_t *at =
        position->begun
            ? json_pack("{s:I, s:I, s:I}", "section", (json_int_t)position->section, "seq",
                        (json_int_t)position->seq, "records", (json_int_t)position->records)
            : json_object();
    json_t *records = archive_read_next(db, at);
    *position =
        (struct export_position){true, (size_t)json_get_integer(at, "section"),
                                 json_get_integer(at, "seq"), json_get_integer(at, "records")};
    FOR_EACH_ITEM (record, i, records) {
        text_add_json(out, record, JSON_COMPACT);
        text_add(out, "\n");
    }
    bool more = !json_text_is(json_array_get(records, 0), "type", "end");
    json_decref(records);
    json_decref(at);
    return more;
}
