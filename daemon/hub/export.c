#include "hub/export.h"
#include "spec/spec.h"

#include "base/clock.h"
#include "hub/history.h"
#include "hub/lifecycle.h"
#include "hub/scheduler.h"

bool export_add_piece(struct text *out, struct db *db, struct export_position *position)
{
    if (!position->begun) {
        text_addf(out, "{\"" EXPORT_MARK "\":%d,\"version\":\"%s\",\"time\":\"%s\"}\n",
                  EXPORT_FORMAT, PACKAGE_VERSION, units_time(clock_unix_ms()).text);
        position->begun = true;
        return true;
    }
    LOCAL_ARENA(arena);
    struct arena *outer = store_use_arena(db, &arena);
    struct records records = {0};
    while (position->kind < EXPORT_END && !db_failed(db) && !records.count) {
        const struct record_type *type = &export_types[position->kind];
        records = archive_read_after(db, position->kind, &position->seq);
        for (size_t i = 0; i < records.count; i++) {
            text_addf(out, "{\"type\":\"%s\"", type->name);
            size_t brace = out->length;
            text_add_record(out, type, (const char *)records.items + i * type->size, IN_DOCUMENT);
            out->data[brace] = ','; /* the record's members follow the type in the same object */
            text_add(out, "\n");
        }
        position->records += (int64_t)records.count;
        if (!records.count) /* `seq` is 0 again */
            position->kind++;
    }
    store_use_arena(db, outer);
    if (position->kind == EXPORT_END && !db_failed(db))
        text_addf(out, "{\"type\":\"end\",\"records\":%lld}\n", (long long)position->records);
    return records.count;
}

struct restore {
    struct arena *arena; /* for what outlives one record */
    struct db *db;
    int64_t before[EXPORT_END]; /* the last seq of each kind when the restore began */
    bool may_run_code;
    bool was_empty;
    struct index machines; /* from the export's ids to our seqs */
    struct index twins;    /* from the export's ids of imports that were made here too, to ours */
    struct restored *restored;
};

static void note(struct restore *restore, const char *text)
{
    strings_add_once(restore->arena, &restore->restored->notes, text);
}

static const char *our_job_id(const struct restore *restore, const char *id)
{
    const char *twin = index_get(&restore->twins, id);
    return twin ? twin : id;
}

/* Returns false, for "nothing was added". */
static bool refuse(struct restore *restore, enum export_kind kind, const char *flaw)
{
    db_refuse(restore->db, ERROR_INVALID, "the %s has no valid %s", export_types[kind].name, flaw);
    return false;
}

static bool add_machine(struct restore *restore, const struct exported_machine *machine)
{
    struct db *db = restore->db;
    int64_t *seq = ARENA_NEW(restore->arena, int64_t, 1);
    *seq = archive_find(db, EXPORT_MACHINE, machine->id);
    if (!*seq && (*seq = archive_find_machine_named(db, machine->name)))
        note(restore, "a machine whose name is in use here is taken to be that machine");
    bool added = !*seq;
    if (added)
        *seq = archive_insert(db, EXPORT_MACHINE, machine, NONE);
    if (machine->drained > 0 && (added || restore->was_empty))
        archive_drain_machine(db, *seq);
    index_set(restore->arena, &restore->machines, arena_strdup(restore->arena, machine->id), seq);
    return added;
}

static bool add_schedule(struct restore *restore, const struct exported_schedule *record,
                         struct timing timing)
{
    if (archive_find(restore->db, EXPORT_SCHEDULE, record->id))
        return false;
    if (!restore->was_empty && record->next_at != NONE)
        note(restore, "schedules are paused, since this daemon has work of its own");
    bool forbidden = !restore->may_run_code && spec_runs_code(record->spec);
    if (forbidden && record->next_at != NONE)
        note(restore, "schedules that run a project's code are paused, until a token with the role "
                      "run resumes them");
    scheduler_add(
        restore->db,
        &(struct schedule){.id = record->id,
                           .name = record->name,
                           .timing = timing,
                           .spec = record->spec,
                           .created_at = record->created_at,
                           .next_at = restore->was_empty && !forbidden ? record->next_at : NONE,
                           .turns_skipped = record->turns_skipped,
                           .error = record->error});
    return true;
}

static bool add_job(struct restore *restore, struct exported_job *job)
{
    struct arena *arena = restore->arena;
    enum value_kind meta = map_get(job->settings, "meta").kind;
    if (meta != VALUE_NULL && meta != VALUE_MAP)
        return refuse(restore, EXPORT_JOB, "meta");
    const int64_t *machine_seq = index_get(&restore->machines, job->machine);
    if (job->machine && !machine_seq)
        return refuse(restore, EXPORT_JOB, "machine");

    const char *twin = archive_find_import(restore->db, job->import_digest);
    if (twin && !string_is(twin, job->id)) {
        note(restore, "results that were imported here as well are not added again");
        index_set(arena, &restore->twins, arena_strdup(arena, job->id), arena_strdup(arena, twin));
        job->id = twin;
    }
    if (!job->parent)
        restore->restored->last_job = arena_strdup(arena, job->id);
    if (archive_find(restore->db, EXPORT_JOB, job->id))
        return false;
    /* Its cases were never checked here, so they must not run. */
    if (!job_state_is_final(job->state)) {
        job->state = JOB_CANCELLED;
        job->error = "it had not ended when it was exported";
        job->finished_at = job->created_at;
        note(restore, "jobs that had not ended are cancelled, and keep their specs");
    }
    return archive_insert(restore->db, EXPORT_JOB, job, machine_seq ? *machine_seq : NONE);
}

static bool add_run(struct restore *restore, const struct exported_run *record,
                    const struct run *run)
{
    int64_t job_seq = archive_find(restore->db, EXPORT_JOB, our_job_id(restore, record->job));
    if (!job_seq)
        return refuse(restore, EXPORT_RUN, "job");
    /* A job that was here before is left alone: runs that it lacks were deleted on purpose. */
    if (job_seq <= restore->before[EXPORT_JOB])
        return false;
    const int64_t *machine_seq = index_get(&restore->machines, record->machine);
    if (!machine_seq)
        return refuse(restore, EXPORT_RUN, "machine");
    struct run_place place = {.job_seq = job_seq,
                              .machine_seq = *machine_seq,
                              .position = record->position,
                              .platform = record->platform,
                              .series_key = record->series_key,
                              .id = record->id,
                              .series_id = record->series_id,
                              .document = record->document};
    runs_insert(restore->db, &place, run);
    return true;
}

static bool add_baseline(struct restore *restore, struct exported_baseline *baseline)
{
    baseline->job = our_job_id(restore, baseline->job);
    const char *pinned = archive_find_pinned_job(restore->db, baseline->name, baseline->job);
    if (pinned && !string_is(pinned, baseline->job))
        note(restore, "a baseline whose name is in use here stays where it was");
    return archive_insert(restore->db, EXPORT_BASELINE, baseline, NONE);
}

/* Says whether the record was new. A bad one fails the transaction. */
static bool add_entry(struct restore *restore, const struct export_entry *entry)
{
    struct arena *arena = store_arena(restore->db);
    const struct exported_machine *machine = entry->record;
    const struct exported_schedule *schedule = entry->record;
    struct timing timing = {0};
    struct error error;
    /* These two checks come first, because they explain a flaw better. */
    if ((entry->kind == EXPORT_MACHINE && !machine->retired &&
         !joining_parse_name(arena, entry->name, &error)) ||
        (entry->kind == EXPORT_SCHEDULE &&
         timing_parse(arena, schedule->timing, &timing, &error))) {
        store_abandon(restore->db, &error);
        return false;
    }
    if (entry->flaw)
        return refuse(restore, entry->kind, entry->flaw);
    switch (entry->kind) {
    case EXPORT_MACHINE:
        return add_machine(restore, machine);
    case EXPORT_SCHEDULE:
        return add_schedule(restore, schedule, timing);
    case EXPORT_JOB:
        return add_job(restore, entry->record);
    case EXPORT_RUN:
        return add_run(restore, entry->record, &entry->run);
    case EXPORT_BASELINE:
        return add_baseline(restore, entry->record);
    default:
        return archive_insert(restore->db, entry->kind, entry->record, restore->before[EXPORT_RUN]);
    }
}

int export_restore(struct arena *arena, struct store *store, const char *bytes, size_t length,
                   bool may_run_code, struct restored *restored, struct error *error)
{
    struct db *db = store_write_soon(store, arena, STORE_PATIENCE);
    if (db_failed(db))
        return store_end(db, error);
    struct restore restore = {arena, db, .restored = restored, .may_run_code = may_run_code};
    for (enum export_kind kind = 0; kind < EXPORT_END; kind++)
        restore.before[kind] = archive_last_seq(db, kind);
    restore.was_empty = !restore.before[EXPORT_JOB] && !restore.before[EXPORT_SCHEDULE];
    *restored = (struct restored){0};
    struct export_reader reader;
    bool failed = export_reader_init(&reader, bytes, length, error);
    for (struct export_entry entry = {0}; !failed && entry.kind != EXPORT_END;) {
        LOCAL_ARENA(scratch);
        store_use_arena(db, &scratch);
        failed = export_read_next(&scratch, &reader, &entry, error);
        if (!failed && entry.kind != EXPORT_END)
            restored->added[entry.kind] += add_entry(&restore, &entry);
        db_check_stopping(db);
        failed = failed || store_check(db, error);
        store_use_arena(db, arena);
    }
    if (failed) {
        if (error->kind == ERROR_CONFLICT)
            error->kind = ERROR_INVALID;
        if (error->kind <= ERROR_INVALID)
            error_set(error, error->kind, "Line %zu, read as benchd's export: %s%s", reader.line,
                      error->detail, string_ends_with(error->detail, ".") ? "" : ".");
        store_abandon(db, error);
    }
    history_refresh(db, archive_series_after(db, restore.before[EXPORT_RUN]));
    /* The export's steps and alerts are old, so nobody is told of them. */
    changes_announce_after(db, restore.before[EXPORT_CHANGE]);
    changes_silence_past(db, restore.before[EXPORT_RUN]);
    alerts_skip_after(db, restore.before[EXPORT_ALERT]);
    db_announce(db, EXPORT_MARK);
    return store_end(db, error);
}
