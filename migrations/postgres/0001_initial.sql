-- A dataset has no name until its first upload is published.
CREATE TABLE datasets (
    id UUID PRIMARY KEY,
    name TEXT UNIQUE,
    revision BIGINT NOT NULL,
    row_count BIGINT NOT NULL,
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

-- A row holds from its upload's revision until a later upload has the same place.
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
    last_version BIGINT NOT NULL
);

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
    error TEXT,
    report TEXT,
    created_at TIMESTAMPTZ NOT NULL,
    finished_at TIMESTAMPTZ,
    UNIQUE (name, version)
);
CREATE INDEX models_by_dataset ON models (dataset_id);

CREATE TABLE fitted_models (
    model_id UUID PRIMARY KEY REFERENCES models ON DELETE CASCADE,
    fitted TEXT NOT NULL
);

CREATE TABLE evaluations (
    id UUID PRIMARY KEY,
    dataset_id UUID NOT NULL REFERENCES datasets ON DELETE CASCADE,
    dataset_revision BIGINT NOT NULL,
    unit TEXT,
    recipe TEXT NOT NULL,
    status TEXT NOT NULL,
    progress DOUBLE PRECISION NOT NULL,
    attempts BIGINT NOT NULL,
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
