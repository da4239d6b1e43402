-- Whose code a job measured. The settings hold it, so exports need nothing new.
ALTER TABLE jobs ADD COLUMN project TEXT AS (CAST(settings ->> 'project' AS TEXT));
ALTER TABLE jobs ADD COLUMN branch TEXT AS (CAST(settings ->> 'branch' AS TEXT));
ALTER TABLE jobs ADD COLUMN commit_id TEXT AS (CAST(settings ->> 'commit' AS TEXT));
CREATE INDEX jobs_by_project ON jobs (project, seq) WHERE project IS NOT NULL;
CREATE INDEX jobs_by_branch ON jobs (branch, seq) WHERE branch IS NOT NULL;
CREATE INDEX jobs_by_commit ON jobs (commit_id) WHERE commit_id IS NOT NULL;

-- SQLite cannot change a UNIQUE constraint, so these two tables are made anew.
DROP TRIGGER series_ends_with_its_last_run;

CREATE TABLE new_series (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    machine_seq INTEGER NOT NULL REFERENCES machines,
    -- These three are empty for none, because UNIQUE would tell nulls apart.
    platform TEXT NOT NULL,
    project TEXT NOT NULL DEFAULT '',
    branch TEXT NOT NULL DEFAULT '',
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    settings TEXT NOT NULL,
    -- A step that happened up to this time alerts nobody, whenever it is found.
    news_after INTEGER,
    UNIQUE (machine_seq, platform, key, project, branch)
) STRICT;

INSERT INTO new_series (seq, id, machine_seq, platform, key, name, settings)
SELECT seq, id, machine_seq, platform, key, name, settings FROM series;
DROP TABLE series;
ALTER TABLE new_series RENAME TO series;
CREATE INDEX series_by_branch ON series (project, branch);

CREATE TRIGGER series_ends_with_its_last_run AFTER DELETE ON runs
WHEN NOT EXISTS (SELECT 1 FROM runs WHERE series_seq = old.series_seq)
BEGIN
    DELETE FROM series WHERE seq = old.series_seq;
END;

CREATE TABLE new_baselines (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL DEFAULT '',
    name TEXT NOT NULL,
    job_seq INTEGER NOT NULL REFERENCES jobs,
    pinned_at INTEGER NOT NULL,
    UNIQUE (name, project)
) STRICT;

INSERT INTO new_baselines (seq, name, job_seq, pinned_at)
SELECT seq, name, job_seq, pinned_at FROM baselines;
DROP TABLE baselines;
ALTER TABLE new_baselines RENAME TO baselines;
CREATE INDEX baselines_by_job ON baselines (job_seq);

-- Steps are stored for more metrics than time.
ALTER TABLE changes ADD COLUMN metric TEXT NOT NULL DEFAULT 'time';
-- 'faster' for better and 'slower' for worse.
ALTER TABLE changes ADD COLUMN verdict TEXT NOT NULL DEFAULT 'slower';
ALTER TABLE changes ADD COLUMN last_good_run_id TEXT;
-- The change came after the one time, and no later than the other. Noise widens that span.
ALTER TABLE changes ADD COLUMN earliest_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE changes ADD COLUMN latest_at INTEGER NOT NULL DEFAULT 0;
-- A step that is no longer found keeps its row, in case it is found again.
ALTER TABLE changes ADD COLUMN hidden INTEGER NOT NULL DEFAULT 0;
-- The alert that lists it. Old alerts are deleted, so there may be no such row.
ALTER TABLE changes ADD COLUMN alert_id TEXT;

UPDATE changes SET verdict = iif(ratio < 1, 'faster', 'slower'),
    earliest_at = happened_at, latest_at = happened_at,
    last_good_run_id = (
        SELECT p.id FROM runs r JOIN runs p ON p.series_seq = r.series_seq
        WHERE r.id = changes.run_id AND p.usable AND p.job_seq <> r.job_seq
            AND (p.started_at, p.seq) < (r.started_at, r.seq)
        ORDER BY p.started_at DESC, p.seq DESC LIMIT 1
    );

CREATE INDEX changes_in_alerts ON changes (latest_at) WHERE alert_id IS NOT NULL;

-- Steps are now sought in more metrics, and those that the next job finds in the past are no news.
-- A step in the last five points may not have been confirmed yet.
UPDATE series SET news_after = (
    SELECT started_at FROM runs WHERE series_seq = series.seq AND usable
    ORDER BY started_at DESC LIMIT 1 OFFSET 5
);
