-- The revision that an upload undid, and the open work as it stood before the upload, as JSON, for undoing it in turn.
ALTER TABLE uploads ADD COLUMN undoes BIGINT;
ALTER TABLE uploads ADD COLUMN open_before TEXT;

-- The day that the dataset describes at this revision, if that was said.
ALTER TABLE uploads ADD COLUMN as_of TEXT;

-- A forecast of effort has no kind.
ALTER TABLE forecasts ADD COLUMN kind TEXT;
ALTER TABLE forecasts ADD COLUMN retracted_at TIMESTAMPTZ;

-- These find an item's children, and a release's items, without decoding the mirror. Where `folded_groups` is null,
-- both are still to be filled in.
ALTER TABLE tracker_items ADD COLUMN folded_parent TEXT;
ALTER TABLE tracker_items ADD COLUMN folded_groups TEXT;
CREATE INDEX tracker_items_by_parent ON tracker_items (dataset_id, folded_parent);
CREATE INDEX unlinked_tracker_items ON tracker_items (dataset_id) WHERE folded_groups IS NULL;
