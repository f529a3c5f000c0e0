-- A dataset has no name until its first upload is published.
CREATE TABLE datasets (
    id BLOB NOT NULL PRIMARY KEY,
    name TEXT UNIQUE,
    revision INTEGER NOT NULL,
    row_count INTEGER NOT NULL,
    place_count INTEGER NOT NULL,
    details TEXT NOT NULL,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL
) STRICT;

-- An upload has no revision while its rows are being staged, and nothing reads them.
CREATE TABLE uploads (
    id BLOB NOT NULL PRIMARY KEY,
    dataset_id BLOB NOT NULL REFERENCES datasets ON DELETE CASCADE,
    revision INTEGER,
    started_at TEXT NOT NULL
) STRICT;
CREATE INDEX uploads_by_dataset ON uploads (dataset_id);

-- A row holds from its upload's revision until a later upload has the same place. The project `null` removes one.
-- It has no foreign key, which would double the time of a large upload; the store deletes it with its upload.
CREATE TABLE projects (
    dataset_id BLOB NOT NULL,
    place INTEGER NOT NULL,
    upload_id BLOB NOT NULL,
    folded_id TEXT,
    project TEXT NOT NULL,
    PRIMARY KEY (dataset_id, place, upload_id)
) STRICT;
CREATE INDEX projects_by_id ON projects (dataset_id, folded_id) WHERE folded_id IS NOT NULL;

-- Counts versions, so that deleting the newest never lets `name@version` mean another model.
CREATE TABLE model_names (
    name TEXT PRIMARY KEY,
    last_version INTEGER NOT NULL,
    retrains INTEGER NOT NULL
) STRICT;

-- A job's `runner` is its latest attempt, by which an earlier one knows to stop.
CREATE TABLE models (
    id BLOB NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    dataset_id BLOB NOT NULL REFERENCES datasets,
    dataset_revision INTEGER NOT NULL,
    unit TEXT,
    recipe TEXT NOT NULL,
    status TEXT NOT NULL,
    progress REAL NOT NULL,
    attempts INTEGER NOT NULL,
    runner BLOB,
    error TEXT,
    report TEXT,
    created_at TEXT NOT NULL,
    finished_at TEXT,
    automatic INTEGER NOT NULL,
    pinned INTEGER NOT NULL,
    UNIQUE (name, version)
) STRICT;
CREATE INDEX models_by_dataset ON models (dataset_id);
CREATE INDEX ready_models ON models (name, pinned, version) WHERE status = 'ready';
CREATE INDEX pending_models ON models (status) WHERE status IN ('queued', 'training');

-- A name serves its pinned version, or else its newest that is ready.
CREATE VIEW model_records AS
SELECT models.*, retrains, coalesce(models.id = (
    SELECT id FROM models AS rival WHERE rival.name = models.name AND rival.status = 'ready'
    ORDER BY rival.pinned DESC, rival.version DESC LIMIT 1
), FALSE) AS serving
FROM models JOIN model_names ON model_names.name = models.name;

CREATE TABLE fitted_models (
    model_id BLOB NOT NULL PRIMARY KEY REFERENCES models ON DELETE CASCADE,
    fitted TEXT NOT NULL
) STRICT;

CREATE TABLE evaluations (
    id BLOB NOT NULL PRIMARY KEY,
    dataset_id BLOB NOT NULL REFERENCES datasets ON DELETE CASCADE,
    dataset_revision INTEGER NOT NULL,
    unit TEXT,
    recipe TEXT NOT NULL,
    status TEXT NOT NULL,
    progress REAL NOT NULL,
    attempts INTEGER NOT NULL,
    runner BLOB,
    error TEXT,
    report TEXT,
    created_at TEXT NOT NULL,
    finished_at TEXT
) STRICT;
CREATE INDEX evaluations_by_dataset ON evaluations (dataset_id);

CREATE TABLE api_keys (
    id BLOB NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    digest BLOB NOT NULL UNIQUE,
    created_at TEXT NOT NULL,
    revoked_at TEXT
) STRICT;
CREATE UNIQUE INDEX live_keys_by_name ON api_keys (name) WHERE revoked_at IS NULL;

-- What was promised. It names its model by value, so that it outlives that version.
CREATE TABLE forecasts (
    id BLOB NOT NULL PRIMARY KEY,
    dataset_id BLOB NOT NULL REFERENCES datasets ON DELETE CASCADE,
    model_name TEXT NOT NULL,
    folded_id TEXT NOT NULL,
    forecast TEXT NOT NULL
) STRICT;
CREATE INDEX forecasts_by_model ON forecasts (model_name, id);
CREATE INDEX forecasts_by_project ON forecasts (folded_id, id);
CREATE INDEX forecasts_by_dataset ON forecasts (dataset_id);

-- What later uploads and syncs have said of work that is not finished.
CREATE TABLE open_work (
    dataset_id BLOB NOT NULL REFERENCES datasets ON DELETE CASCADE,
    folded_id TEXT NOT NULL,
    spent REAL NOT NULL,
    seen_at TEXT NOT NULL,
    unstarted_at TEXT,
    started_at TEXT,
    is_withdrawn INTEGER NOT NULL,
    PRIMARY KEY (dataset_id, folded_id)
) STRICT;

-- A browser's session, or a link that starts one. One with no key is the operator's.
CREATE TABLE sign_ins (
    digest BLOB NOT NULL PRIMARY KEY,
    key_id BLOB REFERENCES api_keys,
    is_link INTEGER NOT NULL,
    expires_at TEXT NOT NULL
) STRICT;

-- Where a connection's syncing stands.
CREATE TABLE mirrors (
    dataset_id BLOB NOT NULL PRIMARY KEY REFERENCES datasets ON DELETE CASCADE,
    state TEXT NOT NULL
) STRICT;

CREATE TABLE tracker_items (
    dataset_id BLOB NOT NULL REFERENCES datasets ON DELETE CASCADE,
    folded_key TEXT NOT NULL,
    item_id TEXT NOT NULL,
    -- The last full pass that listed it.
    seen_in BLOB,
    item TEXT NOT NULL,
    PRIMARY KEY (dataset_id, folded_key)
) STRICT;
CREATE INDEX tracker_items_by_id ON tracker_items (dataset_id, item_id);

CREATE TABLE syncs (
    id BLOB NOT NULL PRIMARY KEY,
    connection TEXT NOT NULL,
    recipe TEXT NOT NULL,
    status TEXT NOT NULL,
    progress REAL NOT NULL,
    attempts INTEGER NOT NULL,
    runner BLOB,
    error TEXT,
    report TEXT,
    created_at TEXT NOT NULL,
    finished_at TEXT
) STRICT;
CREATE INDEX syncs_by_connection ON syncs (connection, id);
-- This makes a sync wait for the one before it, on whichever instance.
CREATE UNIQUE INDEX running_syncs ON syncs (connection) WHERE status = 'training';

CREATE TABLE schedules (
    connection TEXT NOT NULL PRIMARY KEY,
    fired_at TEXT NOT NULL
) STRICT;

-- Items that a webhook has named, and that are still to be fetched.
CREATE TABLE nudges (
    connection TEXT NOT NULL,
    item_id TEXT NOT NULL,
    stamp BLOB NOT NULL,
    PRIMARY KEY (connection, item_id)
) STRICT;

-- Who changed what. It names its subject by value, so that it outlives it. One with no key is the operator's.
CREATE TABLE audit (
    id BLOB NOT NULL PRIMARY KEY,
    made_at TEXT NOT NULL,
    key_id BLOB,
    key_name TEXT NOT NULL,
    action TEXT NOT NULL,
    subject_id BLOB NOT NULL,
    subject TEXT,
    request_id TEXT NOT NULL
) STRICT;

-- A change that was made under an idempotency key. Its reply is added once there is one.
CREATE TABLE receipts (
    digest BLOB NOT NULL PRIMARY KEY,
    fingerprint BLOB NOT NULL,
    made_at TEXT NOT NULL,
    action TEXT NOT NULL,
    subject_id BLOB NOT NULL,
    reply TEXT
) STRICT;
