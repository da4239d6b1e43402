ALTER TABLE jobs ADD COLUMN bisection TEXT;

-- One job may run several commits of a project's code, so each such run has its own. Its started_at
-- is then the time of that commit, which orders its series, and measured_at is when it really began.
ALTER TABLE runs ADD COLUMN commit_id TEXT;
ALTER TABLE runs ADD COLUMN measured_at INTEGER;
CREATE INDEX runs_by_commit ON runs (commit_id) WHERE commit_id IS NOT NULL;
