-- Two filters may each match many jobs and together none.
CREATE INDEX jobs_by_platform_and_state ON jobs (platform, state, seq);
CREATE INDEX jobs_by_machine_and_state ON jobs (machine_seq, state, seq);
CREATE INDEX jobs_by_machine_and_platform ON jobs (machine_seq, platform, seq);

-- A trigram index finds nothing shorter than three letters. Of |a|b|c| it finds one or two.
CREATE VIEW spaced_titles (seq, letters) AS
SELECT seq, (
    WITH RECURSIVE places (place) AS (
        SELECT 1 UNION ALL SELECT place + 1 FROM places WHERE place < length(title)
    )
    SELECT '|' || group_concat(substr(title, place, 1), '|') || '|' FROM places
) FROM jobs;

CREATE VIRTUAL TABLE job_letters USING fts5(
    letters, content = '', tokenize = 'trigram', detail = none, columnsize = 0
);
INSERT INTO job_letters (rowid, letters) SELECT seq, letters FROM spaced_titles;

CREATE TRIGGER letters_follow_a_new_job AFTER INSERT ON jobs
BEGIN
    INSERT INTO job_letters (rowid, letters)
    SELECT seq, letters FROM spaced_titles WHERE seq = new.seq;
END;

CREATE TRIGGER letters_follow_a_lost_job BEFORE DELETE ON jobs
BEGIN
    INSERT INTO job_letters (job_letters, rowid, letters)
    SELECT 'delete', seq, letters FROM spaced_titles WHERE seq = old.seq;
END;

-- Of a job that was imported: the tool, and what tells the same import again.
ALTER TABLE jobs ADD COLUMN source TEXT;
ALTER TABLE jobs ADD COLUMN import_digest TEXT;
CREATE UNIQUE INDEX jobs_by_import ON jobs (import_digest) WHERE import_digest IS NOT NULL;
