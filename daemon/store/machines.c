#include "store/machines.h"

#include "store/db.h"

static const struct page_filter filters[] = {
    {"state", "state = :state"},
    {"platform", "EXISTS (SELECT 1 FROM json_each(m.platforms) WHERE value = :platform)"},
    {"machine", "m.name = :machine"},
    {"q", "instr(lower(m.name), lower(:q))"},
    {0},
};

const struct page_source machines_source = {
    .select =
        "SELECT m.seq, m.id, m.name, iif(EXISTS (SELECT 1 FROM jobs j INDEXED BY jobs_by_state"
        "  WHERE j.state = 'running' AND j.machine_seq = m.seq), 'busy', 'idle') AS state,"
        " m.platforms AS 'platforms:json', m.description AS 'description:json' FROM machines m",
    .seq = "m.seq",
    .filters = filters,
    .states = "idle busy",
};

void machines_register(struct db *db, json_t *machine)
{
    db_run(db,
           "INSERT INTO machines (id, name, platforms, description)"
           " VALUES (:id, :name, :platforms, :description) ON CONFLICT (id) DO UPDATE"
           " SET name = :name, platforms = :platforms, description = :description",
           json_incref(machine));
}

json_t *machines_find(struct db *db, const char *id)
{
    return page_find(db, &machines_source, ":id IN (m.id, m.name)", "machine", id);
}
