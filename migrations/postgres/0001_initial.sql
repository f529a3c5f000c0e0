-- A dataset has no name until its first upload is published.
CREATE TABLE datasets (
    id UUID PRIMARY KEY,
    name TEXT UNIQUE,
    revision BIGINT NOT NULL,
    row_count BIGINT NOT NULL,
    place_count BIGINT NOT NULL,
    details TEXT NOT NULL,
    created_at TIMESTAMPTZ NOT NULL,
    updated_at TIMESTAMPTZ NOT NULL
);

-- An upload has no revision while its rows are being staged, and nothing reads them.
CREATE TABLE uploads (
    id UUID PRIMARY KEY,
    dataset_id UUID NOT NULL REFERENCES datasets ON DELETE CASCADE,
    revision BIGINT,
    started_at TIMESTAMPTZ NOT NULL
);
CREATE INDEX uploads_by_dataset ON uploads (dataset_id);

-- A row holds from its upload's revision until a later upload has the same place. The project `null` removes one.
-- It has no foreign key, which would double the time of a large upload; the store deletes it with its upload.
CREATE TABLE projects (
    dataset_id UUID NOT NULL,
    place BIGINT NOT NULL,
    upload_id UUID NOT NULL,
    folded_id TEXT,
    project TEXT NOT NULL,
    PRIMARY KEY (dataset_id, place, upload_id)
);
CREATE INDEX projects_by_id ON projects (dataset_id, folded_id) WHERE folded_id IS NOT NULL;

-- Counts versions, so that deleting the newest never lets `name@version` mean another model.
CREATE TABLE model_names (
    name TEXT PRIMARY KEY,
    last_version BIGINT NOT NULL,
    retrains BOOLEAN NOT NULL
);

-- A job's `runner` is its latest attempt, by which an earlier one knows to stop.
CREATE TABLE models (
    id UUID PRIMARY KEY,
    name TEXT NOT NULL,
    version BIGINT NOT NULL,
    dataset_id UUID NOT NULL REFERENCES datasets,
    dataset_revision BIGINT NOT NULL,
    unit TEXT,
    recipe TEXT NOT NULL,
    status TEXT NOT NULL,
    progress DOUBLE PRECISION NOT NULL,
    attempts BIGINT NOT NULL,
    runner UUID,
    error TEXT,
    report TEXT,
    created_at TIMESTAMPTZ NOT NULL,
    finished_at TIMESTAMPTZ,
    automatic BOOLEAN NOT NULL,
    pinned BOOLEAN NOT NULL,
    UNIQUE (name, version)
);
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
    model_id UUID PRIMARY KEY REFERENCES models ON DELETE CASCADE,
    fitted TEXT NOT NULL
);
-- Digits hardly compress, and trying takes as long as the fit.
ALTER TABLE fitted_models ALTER fitted SET STORAGE EXTERNAL;

CREATE TABLE evaluations (
    id UUID PRIMARY KEY,
    dataset_id UUID NOT NULL REFERENCES datasets ON DELETE CASCADE,
    dataset_revision BIGINT NOT NULL,
    unit TEXT,
    recipe TEXT NOT NULL,
    status TEXT NOT NULL,
    progress DOUBLE PRECISION NOT NULL,
    attempts BIGINT NOT NULL,
    runner UUID,
    error TEXT,
    report TEXT,
    created_at TIMESTAMPTZ NOT NULL,
    finished_at TIMESTAMPTZ
);
CREATE INDEX evaluations_by_dataset ON evaluations (dataset_id);

CREATE TABLE api_keys (
    id UUID PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    digest BYTEA NOT NULL UNIQUE,
    created_at TIMESTAMPTZ NOT NULL,
    revoked_at TIMESTAMPTZ
);
CREATE UNIQUE INDEX live_keys_by_name ON api_keys (name) WHERE revoked_at IS NULL;

-- What was promised. It names its model by value, so that it outlives that version.
CREATE TABLE forecasts (
    id UUID PRIMARY KEY,
    dataset_id UUID NOT NULL REFERENCES datasets ON DELETE CASCADE,
    model_name TEXT NOT NULL,
    folded_id TEXT NOT NULL,
    forecast TEXT NOT NULL
);
CREATE INDEX forecasts_by_model ON forecasts (model_name, id);
CREATE INDEX forecasts_by_project ON forecasts (folded_id, id);
CREATE INDEX forecasts_by_dataset ON forecasts (dataset_id);

-- What later uploads and syncs have said of work that is not finished.
CREATE TABLE open_work (
    dataset_id UUID NOT NULL REFERENCES datasets ON DELETE CASCADE,
    folded_id TEXT NOT NULL,
    spent DOUBLE PRECISION NOT NULL,
    seen_at TIMESTAMPTZ NOT NULL,
    unstarted_at TIMESTAMPTZ,
    started_at TIMESTAMPTZ,
    is_withdrawn BOOLEAN NOT NULL,
    PRIMARY KEY (dataset_id, folded_id)
);

-- A browser's session, or a link that starts one. One with no key is the operator's.
CREATE TABLE sign_ins (
    digest BYTEA NOT NULL PRIMARY KEY,
    key_id UUID REFERENCES api_keys,
    is_link BOOLEAN NOT NULL,
    expires_at TIMESTAMPTZ NOT NULL
);

-- Where a connection's syncing stands.
CREATE TABLE mirrors (
    dataset_id UUID PRIMARY KEY REFERENCES datasets ON DELETE CASCADE,
    state TEXT NOT NULL
);

CREATE TABLE tracker_items (
    dataset_id UUID NOT NULL REFERENCES datasets ON DELETE CASCADE,
    folded_key TEXT NOT NULL,
    item_id TEXT NOT NULL,
    -- The last full pass that listed it.
    seen_in UUID,
    item TEXT NOT NULL,
    PRIMARY KEY (dataset_id, folded_key)
);
CREATE INDEX tracker_items_by_id ON tracker_items (dataset_id, item_id);

CREATE TABLE syncs (
    id UUID PRIMARY KEY,
    connection TEXT NOT NULL,
    recipe TEXT NOT NULL,
    status TEXT NOT NULL,
    progress DOUBLE PRECISION NOT NULL,
    attempts BIGINT NOT NULL,
    runner UUID,
    error TEXT,
    report TEXT,
    created_at TIMESTAMPTZ NOT NULL,
    finished_at TIMESTAMPTZ
);
CREATE INDEX syncs_by_connection ON syncs (connection, id);
-- This makes a sync wait for the one before it, on whichever instance.
CREATE UNIQUE INDEX running_syncs ON syncs (connection) WHERE status = 'training';

CREATE TABLE schedules (
    connection TEXT NOT NULL PRIMARY KEY,
    fired_at TIMESTAMPTZ NOT NULL
);

-- Items that a webhook has named, and that are still to be fetched.
CREATE TABLE nudges (
    connection TEXT NOT NULL,
    item_id TEXT NOT NULL,
    stamp UUID NOT NULL,
    PRIMARY KEY (connection, item_id)
);

-- Who changed what. It names its subject by value, so that it outlives it. One with no key is the operator's.
CREATE TABLE audit (
    id UUID NOT NULL PRIMARY KEY,
    made_at TIMESTAMPTZ NOT NULL,
    key_id UUID,
    key_name TEXT NOT NULL,
    action TEXT NOT NULL,
    subject_id UUID NOT NULL,
    subject TEXT,
    request_id TEXT NOT NULL
);

-- A change that was made under an idempotency key. Its reply is added once there is one.
CREATE TABLE receipts (
    digest BYTEA NOT NULL PRIMARY KEY,
    fingerprint BYTEA NOT NULL,
    made_at TIMESTAMPTZ NOT NULL,
    action TEXT NOT NULL,
    subject_id UUID NOT NULL,
    reply TEXT
);
