-- A series is charted and searched for steps from this index alone, without its runs' documents.
DROP INDEX runs_as_points;
CREATE INDEX runs_as_points
ON runs (series_seq, started_at, seq, median_ns, ci_low_ns, ci_high_ns, job_seq, id, metrics, usable)
WHERE usable;
CREATE INDEX runs_left_out ON runs (series_seq) WHERE NOT usable;
