-- Columns hold what is filtered, sorted or charted; the rest of a record is JSON text.
-- `seq` orders rows and links them; `id` is what the API shows. Times are Unix milliseconds.

CREATE TABLE machines (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    platforms TEXT NOT NULL,
    description TEXT NOT NULL
) STRICT;

CREATE TABLE jobs (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    idempotency_key TEXT UNIQUE,
    state TEXT NOT NULL,
    name TEXT,
    -- The name, or else what the job does; lists search it.
    title TEXT NOT NULL,
    platform TEXT,
    priority INTEGER NOT NULL,
    exclusive INTEGER NOT NULL,
    machine_seq INTEGER REFERENCES machines,
    -- Counts claims, and keys the results that are handed in.
    attempt INTEGER NOT NULL DEFAULT 0,
    -- Attempts that ended with the daemon's death.
    crashes INTEGER NOT NULL DEFAULT 0,
    -- Jobs that started while this was the oldest in the queue.
    overtaken INTEGER NOT NULL DEFAULT 0,
    cancel_requested INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL,
    started_at INTEGER,
    finished_at INTEGER,
    error TEXT,
    case_count INTEGER NOT NULL,
    samples_done INTEGER NOT NULL DEFAULT 0,
    samples_total INTEGER NOT NULL,
    settings TEXT NOT NULL,
    notes TEXT NOT NULL,
    claims TEXT NOT NULL,
    -- For a job that explains a gap: its design, and what it found.
    inquiry TEXT,
    explanation TEXT,
    gap TEXT,
    spec TEXT NOT NULL,
    cases TEXT NOT NULL
) STRICT;

CREATE INDEX jobs_by_state ON jobs (state, seq);
CREATE INDEX jobs_by_platform ON jobs (platform, seq);
CREATE INDEX jobs_by_machine ON jobs (machine_seq, seq);
CREATE INDEX jobs_in_queue ON jobs (priority DESC, seq) WHERE state = 'queued';

CREATE TABLE job_meta (
    job_seq INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (job_seq, key)
) STRICT, WITHOUT ROWID;

CREATE INDEX job_meta_by_value ON job_meta (key, value, job_seq);

CREATE TABLE series (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    machine_seq INTEGER NOT NULL REFERENCES machines,
    -- Empty for none, because UNIQUE would tell nulls apart.
    platform TEXT NOT NULL,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    settings TEXT NOT NULL,
    UNIQUE (machine_seq, platform, key)
) STRICT;

-- The machine as it was. Most runs share theirs with many others.
CREATE TABLE conditions (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    document TEXT NOT NULL UNIQUE
) STRICT;

CREATE TABLE runs (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    job_seq INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    series_seq INTEGER NOT NULL REFERENCES series,
    machine_seq INTEGER NOT NULL REFERENCES machines,
    conditions_seq INTEGER NOT NULL REFERENCES conditions,
    platform TEXT,
    state TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    -- Done, exclusive and in the cache state that it asked for: a point of its series.
    usable INTEGER NOT NULL,
    median_ns REAL,
    ci_low_ns REAL,
    ci_high_ns REAL,
    -- The median of each metric other than time, by name.
    metrics TEXT NOT NULL DEFAULT '{}',
    document TEXT NOT NULL,
    UNIQUE (job_seq, position)
) STRICT;

CREATE INDEX runs_by_series ON runs (series_seq, seq);
CREATE INDEX runs_by_state ON runs (state, seq);
CREATE INDEX runs_by_platform ON runs (platform, seq);
CREATE INDEX runs_by_machine ON runs (machine_seq, seq);
CREATE INDEX runs_as_points ON runs (series_seq, started_at, seq) WHERE usable;

CREATE TRIGGER series_ends_with_its_last_run AFTER DELETE ON runs
WHEN NOT EXISTS (SELECT 1 FROM runs WHERE series_seq = old.series_seq)
BEGIN
    DELETE FROM series WHERE seq = old.series_seq;
END;

CREATE TABLE baselines (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    job_seq INTEGER NOT NULL REFERENCES jobs,
    pinned_at INTEGER NOT NULL
) STRICT;

CREATE INDEX baselines_by_job ON baselines (job_seq);

-- Steps in time. They are worked out again whenever their series changes, and keep their id and
-- acknowledgement when that only moves them a little.
CREATE TABLE changes (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    series_seq INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    -- The first run after the step.
    run_id TEXT NOT NULL,
    happened_at INTEGER NOT NULL,
    ratio REAL,
    conditions TEXT NOT NULL,
    acknowledged_at INTEGER
) STRICT;

CREATE INDEX changes_by_series ON changes (series_seq, happened_at);
CREATE INDEX changes_by_time ON changes (happened_at);
