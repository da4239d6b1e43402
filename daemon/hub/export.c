#include "hub/export.h"

#include "base/clock.h"
#include "base/units.h"
#include "hub/history.h"
#include "hub/joining.h"
#include "hub/scheduler.h"
#include "imports/export_reader.h"
#include "store/alerts.h"
#include "store/archive.h"
#include "store/runs.h"

static void add_line(struct text *out, const struct record_type *type, const void *record)
{
    text_addf(out, "{\"type\":\"%s\"", type->name);
    size_t brace = out->length;
    text_add_record(out, type, record, IN_DOCUMENT);
    out->data[brace] = ','; /* the record's members follow the type in the same object */
    text_add(out, "\n");
}

bool export_add_piece(struct text *out, struct db *db, struct export_position *position)
{
    if (!position->begun) {
        text_addf(out, "{\"" EXPORT_MARK "\":%d,\"version\":\"%s\",\"time\":\"%s\"}\n",
                  EXPORT_FORMAT, PACKAGE_VERSION, units_time(clock_unix_ms()).text);
        position->begun = true;
        return true;
    }
    struct arena arena = {0};
    struct arena *outer = store_use_arena(db, &arena);
    struct records records = {0};
    while (position->kind < EXPORT_END && !db_failed(db)) {
        const struct record_type *type = &export_types[position->kind];
        records = archive_read_after(db, position->kind, &position->seq);
        for (size_t i = 0; i < records.count; i++)
            add_line(out, type, (const char *)records.items + i * type->size);
        position->records += (int64_t)records.count;
        if (records.count)
            break;
        position->kind++;
        position->seq = 0;
    }
    store_use_arena(db, outer);
    arena_fini(&arena);
    if (position->kind == EXPORT_END && !db_failed(db))
        text_addf(out, "{\"type\":\"end\",\"records\":%lld}\n", (long long)position->records);
    return records.count;
}

struct restoration {
    struct arena *arena; /* for what outlives one record */
    struct db *db;
    struct archive_marks before;
    bool was_empty;
    struct index machines; /* from the export's ids to our seqs */
    struct index twins;    /* from the export's ids of imports that were made here too, to ours */
    struct restored *restored;
    struct id last_job;
};

static void note(struct restoration *restoration, const char *text)
{
    strings_add_once(restoration->arena, &restoration->restored->notes, text);
}

/* Returns false, for "nothing was added". */
static bool refuse(struct restoration *restoration, enum export_kind kind, const char *member)
{
    db_refuse(restoration->db, ERROR_INVALID, "the %s has no valid %s", export_types[kind].name,
              member);
    return false;
}

static const char *our_job_id(const struct restoration *restoration, const char *id)
{
    const char *twin = index_get(&restoration->twins, id);
    return twin ? twin : id;
}

static bool add_machine(struct restoration *restoration, const struct exported_machine *machine)
{
    struct db *db = restoration->db;
    int64_t *seq = ARENA_NEW(restoration->arena, int64_t, 1);
    *seq = archive_find(db, EXPORT_MACHINE, machine->id);
    if (!*seq && (*seq = archive_find_machine_named(db, machine->name)))
        note(restoration, "a machine whose name is in use here is taken to be that machine");
    bool added = !*seq;
    if (added)
        *seq = archive_insert_machine(db, machine);
    if (machine->drained > 0 && (added || restoration->was_empty))
        archive_drain_machine(db, *seq);
    index_set(restoration->arena, &restoration->machines,
              arena_strdup(restoration->arena, machine->id), seq);
    return added;
}

static bool add_schedule(struct restoration *restoration, const struct exported_schedule *record,
                         struct timing timing)
{
    if (archive_find(restoration->db, EXPORT_SCHEDULE, record->id))
        return false;
    if (!restoration->was_empty && record->next_at != NONE)
        note(restoration, "schedules are paused, since this daemon has work of its own");
    scheduler_add(restoration->db,
                  &(struct schedule){.id = record->id,
                                     .name = record->name,
                                     .timing = timing,
                                     .spec = record->spec,
                                     .created_at = record->created_at,
                                     .next_at = restoration->was_empty ? record->next_at : NONE,
                                     .turns_skipped = record->turns_skipped,
                                     .error = record->error});
    return true;
}

static bool add_job(struct restoration *restoration, struct exported_job *job)
{
    struct arena *arena = restoration->arena;
    enum value_kind meta = map_get(job->settings, "meta").kind;
    if (meta != VALUE_NULL && meta != VALUE_MAP)
        return refuse(restoration, EXPORT_JOB, "meta");
    const int64_t *machine_seq = index_get(&restoration->machines, job->machine);
    if (job->machine && !machine_seq)
        return refuse(restoration, EXPORT_JOB, "machine");

    const char *twin = archive_find_import(restoration->db, job->import_digest);
    if (twin && !string_is(twin, job->id)) {
        note(restoration, "results that were imported here as well are not added again");
        index_set(arena, &restoration->twins, arena_strdup(arena, job->id),
                  arena_strdup(arena, twin));
        job->id = twin;
    }
    if (!job->parent)
        restoration->last_job = id_from(job->id);
    if (archive_find(restoration->db, EXPORT_JOB, job->id))
        return false;
    /* Its cases were never checked here, so they must not run. */
    if (!job_state_is_final(job->state)) {
        job->state = JOB_CANCELLED;
        job->error = "it had not ended when it was exported";
        job->finished_at = job->created_at;
        note(restoration, "jobs that had not ended are cancelled, and keep their specs");
    }
    return archive_insert_job(restoration->db, job, machine_seq ? *machine_seq : NONE);
}

static bool add_run(struct restoration *restoration, const struct exported_run *record,
                    const struct run *run)
{
    int64_t job_seq =
        archive_find(restoration->db, EXPORT_JOB, our_job_id(restoration, record->job));
    if (!job_seq)
        return refuse(restoration, EXPORT_RUN, "job");
    /* A job that was here before is left alone: runs that it lacks were deleted on purpose. */
    if (job_seq <= restoration->before.job_seq)
        return false;
    const int64_t *machine_seq = index_get(&restoration->machines, record->machine);
    if (!machine_seq)
        return refuse(restoration, EXPORT_RUN, "machine");
    struct run_place place = {.job_seq = job_seq,
                              .machine_seq = *machine_seq,
                              .position = record->position,
                              .platform = record->platform,
                              .series_key = record->series_key,
                              .id = record->id,
                              .series_id = record->series_id,
                              .document = record->document};
    runs_insert(restoration->db, &place, run);
    return true;
}

static bool add_baseline(struct restoration *restoration, struct exported_baseline *baseline)
{
    baseline->job = our_job_id(restoration, baseline->job);
    const char *pinned = archive_find_pinned_job(restoration->db, baseline->name);
    if (pinned && !string_is(pinned, baseline->job))
        note(restoration, "a baseline whose name is in use here stays where it was");
    return archive_insert_baseline(restoration->db, baseline);
}

/* Says whether the record was new. A bad one fails the transaction. */
static bool add_entry(struct restoration *restoration, const struct export_entry *entry)
{
    struct arena *arena = store_arena(restoration->db);
    const struct exported_machine *machine = entry->record;
    const struct exported_schedule *schedule = entry->record;
    struct timing timing = {0};
    struct error error;
    /* These two checks come first, because they explain a flaw better. */
    if ((entry->kind == EXPORT_MACHINE && !machine->retired &&
         !joining_parse_name(arena, entry->name, &error)) ||
        (entry->kind == EXPORT_SCHEDULE &&
         timing_parse(arena, schedule->timing, &timing, &error))) {
        store_abandon(restoration->db, &error);
        return false;
    }
    if (entry->flaw)
        return refuse(restoration, entry->kind, entry->flaw);
    switch (entry->kind) {
    case EXPORT_MACHINE:
        return add_machine(restoration, machine);
    case EXPORT_SCHEDULE:
        return add_schedule(restoration, schedule, timing);
    case EXPORT_JOB:
        return add_job(restoration, entry->record);
    case EXPORT_RUN:
        return add_run(restoration, entry->record, &entry->run);
    case EXPORT_BASELINE:
        return add_baseline(restoration, entry->record);
    case EXPORT_CHANGE:
        return archive_insert_change(restoration->db, entry->record, restoration->before.run_seq);
    default:
        return archive_insert_alert(restoration->db, entry->record);
    }
}

static int add_entries(struct restoration *restoration, struct export_reader *reader,
                       struct error *error)
{
    struct arena arena = {0};
    struct export_entry entry = {0};
    int failed = 0;
    store_use_arena(restoration->db, &arena);
    while (!failed && entry.kind != EXPORT_END) {
        failed = export_read_next(&arena, reader, &entry, error);
        if (!failed && entry.kind != EXPORT_END)
            restoration->restored->added[entry.kind] += add_entry(restoration, &entry);
        failed = failed || store_check(restoration->db, error);
        arena_fini(&arena);
    }
    store_use_arena(restoration->db, restoration->arena);
    return failed ? -1 : 0;
}

int export_restore(struct arena *arena, struct store *store, const char *bytes, size_t length,
                   struct restored *restored, struct error *error)
{
    struct db *db = store_write(store, arena);
    struct archive_marks before = archive_read_marks(db);
    struct restoration restoration = {.arena = arena,
                                      .db = db,
                                      .before = before,
                                      .was_empty = !before.job_seq && !before.schedule_seq,
                                      .restored = restored};
    struct export_reader reader;
    *restored = (struct restored){0};
    if (export_reader_init(&reader, bytes, length, error) ||
        add_entries(&restoration, &reader, error)) {
        if (error->kind == ERROR_CONFLICT)
            error->kind = ERROR_INVALID;
        if (error->kind <= ERROR_INVALID)
            error_set(error, error->kind, "Line %zu, read as benchd's export: %s%s", reader.line,
                      error->detail, string_ends_with(error->detail, ".") ? "" : ".");
        store_abandon(db, error);
        struct error same;
        return store_end(db, &same);
    }
    history_refresh(db, archive_series_after(db, before.run_seq));
    /* The export's alerts are old, so the webhooks are not told of them. */
    alerts_skip_after(db, before.alert_seq);
    archive_announce(db, EXPORT_MARK);
    restored->last_job =
        *restoration.last_job.text ? arena_strdup(arena, restoration.last_job.text) : NULL;
    return store_end(db, error);
}
