-- The revision that an upload undid, and the open work as it stood before the upload, as JSON, for undoing it in turn.
ALTER TABLE uploads ADD COLUMN undoes INTEGER;
ALTER TABLE uploads ADD COLUMN open_before TEXT;

-- As it was written. Rows from before this column have only their folded id.
-- The table's `unstarted_at` is no longer used. It stays, so that an export of format 1 still fits.
ALTER TABLE open_work ADD COLUMN id TEXT;

ALTER TABLE forecasts ADD COLUMN retracted_at TEXT;
