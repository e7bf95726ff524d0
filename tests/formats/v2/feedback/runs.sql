BEGIN TRANSACTION;
CREATE TABLE history (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    feedback_id TEXT NOT NULL,
    at TEXT NOT NULL,
    action TEXT NOT NULL,
    before TEXT,
    after TEXT,
    undone INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "history" VALUES(1,'fb-x0fabe558b50399dd','2026-06-01T12:00:00Z','imported',NULL,'{"rating":"useful","decision":null,"edited":false,"unsupported_claim":false,"comment":"","status":"pending","source":"imported"}',0);
INSERT INTO "history" VALUES(2,'fb-xc19c14b0e1079d02','2026-06-01T12:00:00Z','imported',NULL,'{"rating":"not_useful","decision":null,"edited":false,"unsupported_claim":false,"comment":"","status":"pending","source":"imported"}',0);
INSERT INTO "history" VALUES(3,'fb-cfdjrfdkfcdh','2026-06-01T12:00:00Z','settled',NULL,'{"rating":"not_useful","decision":null,"edited":false,"unsupported_claim":false,"comment":"","status":"confirmed","source":"person"}',0);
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
, reviewer TEXT NOT NULL DEFAULT '', criterion TEXT NOT NULL DEFAULT '', trace_id TEXT NOT NULL DEFAULT '', is_final INTEGER NOT NULL DEFAULT 0, superseded INTEGER NOT NULL DEFAULT 0);
INSERT INTO "labels" VALUES(1,'fb-x0fabe558b50399dd','run','turn-1','turn-1',NULL,NULL,0,'quality','',0,'useful',NULL,0,0,'','imported','pending','2026-06-01T12:00:00Z',NULL,'first','quality','trace-1',0,1);
INSERT INTO "labels" VALUES(2,'fb-xc19c14b0e1079d02','run','turn-1','turn-1',NULL,NULL,0,'quality','',0,'not_useful',NULL,0,0,'','imported','pending','2026-06-01T12:00:00Z',NULL,'second','quality','trace-1',0,1);
INSERT INTO "labels" VALUES(3,'fb-cfdjrfdkfcdh','run','turn-1','turn-1',NULL,NULL,0,'quality','',0,'not_useful',NULL,0,0,'','person','confirmed','2026-06-01T12:00:00Z',NULL,'lead','quality','trace-1',1,0);
CREATE TABLE marks (name TEXT PRIMARY KEY);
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
, unverified_claims INTEGER NOT NULL DEFAULT 0);
INSERT INTO "runs" VALUES(1,'run-1','2026-06-01T12:00:00Z','2026-06-01T12:00:00Z','resume_extraction','local',0,0,'{"run_id":"run-1","created_at":"2026-06-01T12:00:00Z","task_id":"resume_extraction","provider_used":"local","model_used":"rules","provider_requested":"local","model_requested":"","prompt_id":"resume_extraction","prompt_version":"1","scenario":"A","schema_valid":true,"fallback_used":false,"error_type":null,"error":null,"attempts":0,"context_sent":false,"latency_ms":1.5,"input_tokens":40,"output_tokens":10,"tokens_estimated":true,"confidence":0.7,"input_hash":"5dbc07e53ebf356f12106bf92ca994bfee710ae4a7493053967cdf1d06f25704","output_hash":"1c988f7b815a4a21a228c3026ab2809d85a77f24a3ce984c05a4d4f7ef4a0264","claim_count":1,"unsupported_claims":0,"unverified_claims":0,"warning_codes":[],"metrics":{"evidence_precision":1.0},"claims":[{"field":"skills","verdict":"supported","excerpt":"Python","quote":"","reason":"","evidence_refs":["input:resume"]}],"evidence":[{"ref":"input:resume","origin":"input","confirmed":true,"characters":177}],"subject_hashes":[],"input":null,"output":null,"imported":false}',0);
CREATE TABLE texts (
    target TEXT PRIMARY KEY,
    created_at TEXT NOT NULL,
    kept_since TEXT NOT NULL,
    record TEXT NOT NULL
);
INSERT INTO "texts" VALUES('turn-1','2026-06-01T12:00:00Z','2026-06-01T12:00:00Z','{"input":"What do I drink?","output":"Tea.","query":"What do I drink?","retrieved":[{"id":"m1","text":"Likes tea"}],"offered":[],"called":[],"expected":""}');
CREATE INDEX runs_in_queue_order
    ON runs (created_at, id, run_id, task_id, provider_used, fallback_used, unsupported_claims);
CREATE INDEX runs_by_age ON runs (kept_since);
CREATE INDEX labels_by_target ON labels (target, status);
CREATE INDEX history_by_label ON history (feedback_id);
CREATE INDEX runs_to_verify ON runs (id) WHERE unverified_claims > 0;
CREATE INDEX texts_by_age ON texts (kept_since);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',1);
INSERT INTO "sqlite_sequence" VALUES('labels',3);
INSERT INTO "sqlite_sequence" VALUES('history',3);
COMMIT;
PRAGMA application_id = 1397707861;
PRAGMA user_version = 2;
