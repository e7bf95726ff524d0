"""The tables of the store. SQLite's `user_version` holds the schema version."""

SCHEMA_VERSION = 2
APPLICATION_ID = 0x534F5455  # "SOTU"

# Version 1. A new store is made from it and migrated, like an old one.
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
PRAGMA user_version = 1;
COMMIT;
"""

_TO_VERSION_2 = (
    "ALTER TABLE labels ADD COLUMN reviewer TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE labels ADD COLUMN criterion TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE labels ADD COLUMN trace_id TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE labels ADD COLUMN is_final INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE labels ADD COLUMN superseded INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE runs ADD COLUMN unverified_claims INTEGER NOT NULL DEFAULT 0",
    "CREATE INDEX runs_to_verify ON runs (id) WHERE unverified_claims > 0",
    """CREATE TABLE texts (
    target TEXT PRIMARY KEY,
    created_at TEXT NOT NULL,
    kept_since TEXT NOT NULL,
    record TEXT NOT NULL
)""",
    "CREATE INDEX texts_by_age ON texts (kept_since)",
    # Version 1 let both sides of a conflict be confirmed, and took an imported run's context for its job.
    """UPDATE labels SET second_look = 'conflict'
    WHERE status != 'deleted' AND rating IS NOT NULL AND target IN (
        SELECT target FROM labels WHERE status != 'deleted' GROUP BY target HAVING count(DISTINCT rating) > 1
    )""",
    """UPDATE runs SET record = json_set(record, '$.subject_hashes', json('[]'))
    WHERE json_extract(record, '$.imported')""",
)
MIGRATIONS = (_TO_VERSION_2,)
