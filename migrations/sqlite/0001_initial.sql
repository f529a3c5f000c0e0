-- A dataset has no name until its first upload is published.
CREATE TABLE datasets (
    id BLOB NOT NULL PRIMARY KEY,
    name TEXT UNIQUE,
    revision INTEGER NOT NULL,
    row_count INTEGER NOT NULL,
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

-- A row holds from its upload's revision until a later upload has the same place.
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
    last_version INTEGER NOT NULL
) STRICT;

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
    error TEXT,
    report TEXT,
    created_at TEXT NOT NULL,
    finished_at TEXT,
    UNIQUE (name, version)
) STRICT;
CREATE INDEX models_by_dataset ON models (dataset_id);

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
