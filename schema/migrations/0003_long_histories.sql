-- A series is charted and searched for steps from this index alone, without its runs' documents.
DROP INDEX runs_as_points;
CREATE INDEX runs_as_points
ON runs (series_seq, started_at, seq, median_ns, ci_low_ns, ci_high_ns, job_seq, id, metrics, usable)
WHERE usable;
CREATE INDEX runs_left_out ON runs (series_seq) WHERE NOT usable;

-- The lowest and the highest of each few consecutive points, so that a long series is thinned
-- without being read. A series' blocks leave no gap, but may stop short of its latest points.
CREATE TABLE blocks (
    series_seq INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    metric TEXT NOT NULL,
    last_at INTEGER NOT NULL,
    first_at INTEGER NOT NULL,
    points INTEGER NOT NULL,
    low_at INTEGER,
    low_seq INTEGER,
    low REAL,
    high_at INTEGER,
    high_seq INTEGER,
    high REAL,
    PRIMARY KEY (series_seq, metric, last_at)
) STRICT, WITHOUT ROWID;

-- `metric IN` lets the key serve the whole condition.
CREATE TRIGGER blocks_yield_to_a_new_point AFTER INSERT ON runs WHEN new.usable
BEGIN
    DELETE FROM blocks WHERE series_seq = new.series_seq AND last_at >= new.started_at
        AND metric IN ('time', 'cpu', 'peak_rss', 'rss_growth', 'longest_stall');
END;

CREATE TRIGGER blocks_yield_to_a_lost_point AFTER DELETE ON runs WHEN old.usable
BEGIN
    DELETE FROM blocks WHERE series_seq = old.series_seq AND last_at >= old.started_at
        AND metric IN ('time', 'cpu', 'peak_rss', 'rss_growth', 'longest_stall');
END;

CREATE VIRTUAL TABLE job_titles USING fts5(
    title, content = 'jobs', content_rowid = 'seq', tokenize = 'trigram', columnsize = 0
);
INSERT INTO job_titles (job_titles) VALUES ('rebuild');

CREATE TRIGGER titles_follow_a_new_job AFTER INSERT ON jobs
BEGIN
    INSERT INTO job_titles (rowid, title) VALUES (new.seq, new.title);
END;

CREATE TRIGGER titles_follow_a_lost_job AFTER DELETE ON jobs
BEGIN
    INSERT INTO job_titles (job_titles, rowid, title) VALUES ('delete', old.seq, old.title);
END;

-- Runs are found through their series.
DROP INDEX runs_by_platform;
DROP INDEX runs_by_machine;
