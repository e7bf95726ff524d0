"""The tables of the store. SQLite's `user_version` holds the schema version."""

SCHEMA_VERSION = 1
APPLICATION_ID = 0x534F5455  # "SOTU"

# Row ids are never reused, so a queue that is open in another workbench cannot point at the wrong row.
SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id TEXT NOT NULL UNIQUE,
    created_at TEXT NOT NULL,
    kept_since TEXT NOT NULL,
    task_id TEXT NOT NULL,
    provider_used TEXT NOT NULL,
    fallback_used INTEGER NOT NULL,
    unsupported_claims INTEGER,
    record TEXT NOT NULL
);
CREATE INDEX runs_in_queue_order
    ON runs (created_at, id, run_id, task_id, provider_used, fallback_used, unsupported_claims);
CREATE INDEX runs_by_age ON runs (kept_since);

-- No foreign key to runs: a label outlives its run, and keeps the little that summaries need of it.
CREATE TABLE labels (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    feedback_id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    target TEXT NOT NULL,
    run_id TEXT,
    memory_id TEXT,
    query TEXT,
    in_memory_file INTEGER NOT NULL,
    task_id TEXT NOT NULL,
    provider TEXT NOT NULL,
    run_unsupported_claims INTEGER NOT NULL,
    rating TEXT,
    decision TEXT,
    edited INTEGER NOT NULL,
    unsupported_claim INTEGER NOT NULL,
    comment TEXT NOT NULL,
    source TEXT NOT NULL,
    status TEXT NOT NULL,
    created_at TEXT NOT NULL,
    second_look TEXT
);
CREATE INDEX labels_by_target ON labels (target, status);

CREATE TABLE history (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    feedback_id TEXT NOT NULL,
    at TEXT NOT NULL,
    action TEXT NOT NULL,
    before TEXT,
    after TEXT,
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX history_by_label ON history (feedback_id);

CREATE TABLE marks (name TEXT PRIMARY KEY);

PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""
