-- pack(), unpack() and medians_in() are functions of benchd's own.

-- A run has a row in one of these two tables, and in the second once its samples are dropped.
-- SQLite would not give back the room that a row leaves when it only becomes shorter.
CREATE TABLE run_documents (
    run_seq INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    packed BLOB NOT NULL
) STRICT;

CREATE TABLE run_summaries (
    run_seq INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    packed BLOB NOT NULL
) STRICT;

INSERT INTO run_documents SELECT seq, pack(document) FROM runs ORDER BY seq;

CREATE TABLE new_runs (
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
    -- Of the metrics other than time; see daemon/store/medians.c.
    medians BLOB NOT NULL DEFAULT x'',
    -- Its document is in run_summaries.
    summarised INTEGER NOT NULL DEFAULT 0,
    -- Of its case, for searches.
    label TEXT,
    UNIQUE (job_seq, position)
) STRICT;

INSERT INTO sqlite_sequence SELECT 'new_runs', seq FROM sqlite_sequence WHERE name = 'runs';
INSERT INTO new_runs
SELECT seq, id, job_seq, position, series_seq, machine_seq, conditions_seq, platform, state,
    started_at, usable, median_ns, ci_low_ns, ci_high_ns, medians_in(document), 0,
    document ->> 'label'
FROM runs ORDER BY seq;
DROP TABLE runs;
ALTER TABLE new_runs RENAME TO runs;

CREATE INDEX runs_by_series ON runs (series_seq, seq);
CREATE INDEX runs_by_state ON runs (state, seq);
CREATE INDEX runs_left_out ON runs (series_seq) WHERE NOT usable;
CREATE INDEX runs_with_samples ON runs (started_at) WHERE NOT summarised;
CREATE INDEX runs_by_label ON runs (label, series_seq, job_seq) WHERE label IS NOT NULL;
CREATE INDEX runs_as_points
ON runs (series_seq, started_at, seq, median_ns, ci_low_ns, ci_high_ns, job_seq, id, medians, usable)
WHERE usable;

-- Each label once, and a NULL. It steps from one to the next, where DISTINCT would read every run.
CREATE VIEW labels (name) AS
WITH RECURSIVE walk (name) AS (
    SELECT min(label) FROM runs WHERE label IS NOT NULL
    UNION ALL
    SELECT (SELECT min(label) FROM runs WHERE label > name) FROM walk WHERE name IS NOT NULL
)
SELECT name FROM walk;

CREATE TRIGGER series_ends_with_its_last_run AFTER DELETE ON runs
WHEN NOT EXISTS (SELECT 1 FROM runs WHERE series_seq = old.series_seq)
BEGIN
    DELETE FROM series WHERE seq = old.series_seq;
END;

CREATE TRIGGER drop_blocks_after_new_point AFTER INSERT ON runs WHEN new.usable
BEGIN
    DELETE FROM blocks WHERE series_seq = new.series_seq AND last_at >= new.started_at;
END;

CREATE TRIGGER drop_blocks_after_deleted_point AFTER DELETE ON runs WHEN old.usable
BEGIN
    DELETE FROM blocks WHERE series_seq = old.series_seq AND last_at >= old.started_at;
END;

-- A job's cases repeat the names and settings of its runs, so they are packed too.
ALTER TABLE jobs ADD COLUMN packed_cases BLOB NOT NULL DEFAULT x'';
UPDATE jobs SET packed_cases = pack(cases), cases = '';
ALTER TABLE jobs DROP COLUMN cases;
ALTER TABLE jobs RENAME COLUMN packed_cases TO cases;

-- It changes with the machines, so that benchd need not read them while it stays the same. It is
-- random, because a counter would repeat after a rollback.
CREATE TABLE machines_version (version INTEGER NOT NULL) STRICT;
INSERT INTO machines_version VALUES (0);

CREATE TRIGGER new_version_after_new_machine AFTER INSERT ON machines
BEGIN
    UPDATE machines_version SET version = random();
END;

-- Taking a turn changes nothing else, and happens for every job.
CREATE TRIGGER new_version_after_changed_machine AFTER UPDATE ON machines WHEN new.turn = old.turn
BEGIN
    UPDATE machines_version SET version = random();
END;

CREATE INDEX machines_by_turn ON machines (turn);
