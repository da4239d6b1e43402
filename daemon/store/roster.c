/* The machines of the lab. Every job asks for them several times, and parsing hundreds would take
 * longer than all else, so what seldom changes is parsed once and shared between transactions. */
#include "store/db.h"
#include "store/tables.h"

#include <stdatomic.h>
#include <stdlib.h>

struct roster {
    atomic_int users;
    int64_t version;
    struct arena arena;
    struct machines machines; /* in the order of their seqs; never changed */
};

void roster_release(void *released)
{
    struct roster *roster = released;
    if (!roster || atomic_fetch_sub(&roster->users, 1) > 1)
        return;
    arena_fini(&roster->arena);
    free(roster);
}

static struct roster *read_roster(struct db *db, int64_t version)
{
    struct roster *roster = xmalloc(sizeof *roster);
    *roster = (struct roster){.users = 1, .version = version};
    struct arena *callers = store_use_arena(db, &roster->arena);
    const char *sql = "SELECT " MACHINE_COLUMNS ", " MACHINE_STATE_IF_BUSY(
        "FALSE") " FROM machines m WHERE NOT retired AND kind <> 'imported' ORDER BY seq";
    roster->machines = LIST_AS(machines, db_select(db, &machine_type, sql, NULL));
    store_use_arena(db, callers);
    return roster;
}

/* The version is read in the transaction, so a roster never shows another moment than it does. */
struct machines machines_roster(struct db *db)
{
    int64_t version = db_select_integer(db, "SELECT version FROM machines_version", NULL);
    if (db_failed(db))
        return (struct machines){0};
    struct roster_cache *cache = store_roster_cache(db);
    pthread_mutex_lock(&cache->lock);
    if (!cache->roster || cache->roster->version != version) {
        roster_release(cache->roster);
        cache->roster = read_roster(db, version);
    }
    struct roster *roster = cache->roster;
    if (db_failed(db))
        cache->roster = NULL;
    else
        atomic_fetch_add(&roster->users, 1);
    pthread_mutex_unlock(&cache->lock);
    arena_on_fini(db->arena, roster_release, roster);
    return (struct machines){.items = roster->machines.items, .count = roster->machines.count};
}

struct filling {
    struct arena *arena;
    struct machines machines;
};

static int by_seq(const void *seq, const void *machine)
{
    int64_t a = *(const int64_t *)seq;
    int64_t b = ((const struct machine *)machine)->seq;
    return (a > b) - (a < b);
}

/* By the first column. NULL for a machine that is not of the lab. */
static struct machine *machine_of(const struct filling *filling, sqlite3_stmt *row)
{
    return bsearch(&(int64_t){sqlite3_column_int64(row, 0)}, filling->machines.items,
                   filling->machines.count, sizeof(struct machine), by_seq);
}

static bool add_job(void *context, sqlite3_stmt *row)
{
    const struct filling *filling = context;
    struct machine *machine = machine_of(filling, row);
    if (!machine)
        return true;
    LIST_ADD(filling->arena, &machine->jobs,
             arena_strdup(filling->arena, (const char *)sqlite3_column_text(row, 1)));
    machine->exclusive |= sqlite3_column_int(row, 2) != 0;
    machine->state = machine->state == MACHINE_IDLE ? MACHINE_BUSY : machine->state;
    return true;
}

static bool set_turn(void *context, sqlite3_stmt *row)
{
    struct machine *machine = machine_of(context, row);
    if (machine)
        machine->turn = sqlite3_column_int64(row, 1);
    return true;
}

struct machines machines_of_lab(struct db *db)
{
    struct machines roster = machines_roster(db);
    struct filling filling = {db->arena,
                              {.items = ARENA_NEW(db->arena, struct machine, roster.count)}};
    FOR_EACH (machine, roster)
        filling.machines.items[filling.machines.count++] = *machine;
    const char *sql = "SELECT machine_seq, id, exclusive FROM jobs INDEXED BY jobs_running"
                      " WHERE state = 'running'";
    db_visit(db, sql, NULL, add_job, &filling);
    return filling.machines;
}

void machines_read_turns(struct db *db, struct machines machines)
{
    db_visit(db, "SELECT seq, turn FROM machines INDEXED BY machines_by_turn", NULL, set_turn,
             &(struct filling){db->arena, machines});
}
