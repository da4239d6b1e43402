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

-- Older runs get the medians of the newer metrics. medians_in() is a function of benchd's own.
UPDATE runs SET metrics = medians_in(document);
