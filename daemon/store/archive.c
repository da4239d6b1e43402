#include "store/archive.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "store/db.h"

#define BYTES_PER_PIECE (256 * KIB)
#define NEXT(seq) " WHERE " seq " > :seq ORDER BY " seq " LIMIT 100"
#define ID_OF(table, column) "(SELECT t.id FROM " table " t WHERE t.seq = " column ")"

/* Each refers only to those before it. */
static const char *const sections[] =
    {
        "SELECT seq, 'machine' AS type, id, name, version, workers, retired, drained,"
        " platforms AS 'platforms:json', offers AS 'offers:json', runtimes AS 'runtimes:json',"
        " description AS 'description:json' FROM machines" NEXT("seq"),

        "SELECT seq, 'schedule' AS type, id, name, timing AS 'timing:json', spec AS 'spec:json',"
        " created_at, next_at, turns_skipped, error FROM schedules" NEXT("seq"),

        /* clang-format off */
    "SELECT seq, 'job' AS type, id, idempotency_key, source, import_digest, state, error, name,"
    " title, platform, priority, exclusive, attempt, handed_in, created_at, started_at,"
    " finished_at, case_count, samples_done, samples_total,"
    ID_OF("machines", "j.machine_seq") " AS machine,"
    ID_OF("jobs", "j.parent_seq") " AS parent,"
    ID_OF("schedules", "j.schedule_seq") " AS schedule,"
    " settings AS 'settings:json', notes AS 'notes:json', claims AS 'claims:json',"
    " inquiry AS 'inquiry:json', explanation AS 'explanation:json', gap AS 'gap:json',"
    " spec AS 'spec:json', cases AS 'cases:json', route AS 'route:json' FROM jobs j" NEXT("seq"),

    "SELECT r.seq, 'run' AS type, r.id, r.position, r.platform, r.started_at,"
    ID_OF("jobs", "r.job_seq") " AS job,"
    ID_OF("machines", "r.machine_seq") " AS machine,"
    " s.id AS series_id, s.key AS series_key, r.document AS 'run:json',"
    " c.document AS 'conditions:json' FROM runs r CROSS JOIN series s ON s.seq = r.series_seq"
    " CROSS JOIN conditions c ON c.seq = r.conditions_seq" NEXT("r.seq"),

    "SELECT seq, 'baseline' AS type, name, pinned_at, " ID_OF("jobs", "job_seq") " AS job"
    " FROM baselines" NEXT("seq"),
        /* clang-format on */

        "SELECT seq, 'change' AS type, id, run_id, happened_at, ratio, acknowledged_at,"
        " conditions AS 'conditions:json' FROM changes" NEXT("seq"),

        "SELECT seq, 'alert' AS type, id, kind, created_at, facts AS 'facts:json'"
        " FROM alerts" NEXT("seq"),
};

json_t *archive_read_next(struct db *db, json_t *position)
{
    if (!json_object_size(position)) {
        json_set_integer(position, "seq", 0);
        return json_pack("[{s:i, s:s, s:o}]", ARCHIVE_MARK, ARCHIVE_FORMAT, "version",
                         PACKAGE_VERSION, "time", json_time(clock_unix_ms()));
    }
    int64_t count = json_get_integer(position, "records");
    for (size_t section = (size_t)json_get_integer(position, "section");
         section < COUNT_OF(sections); section++) {
        json_t *records =
            db_rows_within(db, sections[section], json_incref(position), BYTES_PER_PIECE, NULL);
        FOR_EACH_ITEM (record, i, records)
            json_move_member(position, record, "seq");
        json_set_integer(position, "section", (int64_t)section);
        json_set_integer(position, "records", count + (int64_t)json_array_size(records));
        if (json_array_size(records) || db_failed(db))
            return records;
        json_decref(records);
        json_set_integer(position, "seq", 0);
    }
    return json_pack("[{s:s, s:I}]", "type", "end", "records", (json_int_t)count);
}
