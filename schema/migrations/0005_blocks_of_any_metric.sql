-- A point that comes or goes makes the blocks from its time on wrong, in every metric.
CREATE INDEX blocks_by_time ON blocks (series_seq, last_at);

DROP TRIGGER blocks_yield_to_a_new_point;
DROP TRIGGER blocks_yield_to_a_lost_point;

CREATE TRIGGER drop_blocks_after_new_point AFTER INSERT ON runs WHEN new.usable
BEGIN
    DELETE FROM blocks WHERE series_seq = new.series_seq AND last_at >= new.started_at;
END;

CREATE TRIGGER drop_blocks_after_deleted_point AFTER DELETE ON runs WHEN old.usable
BEGIN
    DELETE FROM blocks WHERE series_seq = old.series_seq AND last_at >= old.started_at;
END;
