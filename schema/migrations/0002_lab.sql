-- 'hub' for the daemon's own machine, 'agent', or 'slurm' for a node that Slurm lends.
ALTER TABLE machines ADD COLUMN kind TEXT NOT NULL DEFAULT 'hub';
-- What the machine last called itself. A rename at the hub lasts until that changes.
ALTER TABLE machines ADD COLUMN own_name TEXT;
ALTER TABLE machines ADD COLUMN version TEXT;
ALTER TABLE machines ADD COLUMN workers INTEGER NOT NULL DEFAULT 0;
-- The names that routing looks at; `runtimes` has the long form.
ALTER TABLE machines ADD COLUMN offers TEXT NOT NULL DEFAULT '{}';
ALTER TABLE machines ADD COLUMN runtimes TEXT NOT NULL DEFAULT '[]';
-- Digests of two secrets: the machine's, and that of its agent's present process.
ALTER TABLE machines ADD COLUMN key_digest TEXT;
ALTER TABLE machines ADD COLUMN session_digest TEXT;
-- Differs between copies of a state directory, and after a reboot.
ALTER TABLE machines ADD COLUMN instance TEXT;
ALTER TABLE machines ADD COLUMN drained INTEGER NOT NULL DEFAULT 0;
ALTER TABLE machines ADD COLUMN retired INTEGER NOT NULL DEFAULT 0;
ALTER TABLE machines ADD COLUMN offline_since INTEGER;
-- The free machine with the lowest turn has waited longest.
ALTER TABLE machines ADD COLUMN turn INTEGER NOT NULL DEFAULT 0;
UPDATE machines SET own_name = name;

CREATE INDEX machines_by_name ON machines (name);
CREATE INDEX machines_by_session ON machines (session_digest);

CREATE TABLE schedules (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    name TEXT,
    -- {"cron", "timezone"} or {"interval"}
    timing TEXT NOT NULL,
    spec TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    -- Null while it is paused.
    next_at INTEGER,
    turns_skipped INTEGER NOT NULL DEFAULT 0,
    -- Why the latest turn made no job.
    error TEXT
) STRICT;

ALTER TABLE jobs ADD COLUMN parent_seq INTEGER REFERENCES jobs ON DELETE CASCADE;
ALTER TABLE jobs ADD COLUMN schedule_seq INTEGER REFERENCES schedules ON DELETE SET NULL;
-- What the job asks of a machine; null for a parent, which runs nowhere.
ALTER TABLE jobs ADD COLUMN route TEXT;
-- Of the latest attempt. They outlast its lease, so that a late result can still be the only one.
ALTER TABLE jobs ADD COLUMN holder_seq INTEGER REFERENCES machines;
ALTER TABLE jobs ADD COLUMN claimed_at INTEGER;
ALTER TABLE jobs ADD COLUMN handed_in INTEGER NOT NULL DEFAULT 0;
UPDATE jobs SET route = '{}', holder_seq = machine_seq, claimed_at = started_at;

DROP INDEX jobs_in_queue;
CREATE INDEX jobs_in_queue ON jobs (route, priority DESC, seq) WHERE state = 'queued';
CREATE INDEX jobs_in_queue_by_age ON jobs (route, seq) WHERE state = 'queued';
CREATE INDEX jobs_running ON jobs (machine_seq) WHERE state = 'running';
CREATE INDEX jobs_by_parent ON jobs (parent_seq, seq) WHERE parent_seq IS NOT NULL;
CREATE INDEX jobs_by_schedule ON jobs (schedule_seq, seq) WHERE schedule_seq IS NOT NULL;

-- Each job with itself and its children.
CREATE VIEW families (id, seq) AS
SELECT id, seq FROM jobs
UNION ALL
SELECT p.id, c.seq FROM jobs p JOIN jobs c ON c.parent_seq = p.seq;

-- Requests to Slurm. One stays until Slurm is done with it, even if its job is deleted.
CREATE TABLE allocations (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    job_id TEXT NOT NULL UNIQUE,
    slurm_id TEXT,
    -- What Slurm said last, and since when.
    status TEXT,
    status_since INTEGER NOT NULL,
    -- The node that has used the allocation's credential.
    machine_seq INTEGER REFERENCES machines,
    unwanted_since INTEGER
) STRICT;

CREATE TABLE alerts (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    facts TEXT NOT NULL
) STRICT;

-- How far each webhook has come. Its address is a secret, so only a digest is kept.
CREATE TABLE webhooks (
    digest TEXT PRIMARY KEY,
    alert_seq INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

ALTER TABLE changes ADD COLUMN announced INTEGER NOT NULL DEFAULT 0;
UPDATE changes SET announced = 1;
