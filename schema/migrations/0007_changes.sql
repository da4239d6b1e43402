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
