"""The tables of the store of turns."""

from sotu_tui.logs.turn import Finding
from sotu_tui.runs.database import Layout

_VERSION = 1
_APPLICATION_ID = 0x534F544C  # "SOTL"

FINDING_BITS = {finding: 1 << place for place, finding in enumerate(Finding)}

# Every column of `turns` but `seq` and `kept_since` is derived from `record`, for an index's sake.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE turns (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    kept_since TEXT NOT NULL,
    status TEXT NOT NULL,
    origin TEXT NOT NULL,
    findings INTEGER NOT NULL,
    suspicion INTEGER NOT NULL,
    shuffle INTEGER NOT NULL,
    group_key TEXT NOT NULL,
    record BLOB NOT NULL
);
CREATE INDEX turns_in_log_order ON turns (status, seq);
CREATE INDEX turns_in_random_order ON turns (status, shuffle, findings, origin);
CREATE INDEX turns_by_suspicion ON turns (status, suspicion DESC, shuffle, findings, origin);
CREATE INDEX turns_with_findings ON turns (seq, findings, status) WHERE findings > 0;
CREATE INDEX turns_by_group ON turns (group_key, status);
CREATE INDEX turns_by_age ON turns (kept_since);

CREATE TABLE traces (
    trace_id TEXT NOT NULL, turn INTEGER NOT NULL, PRIMARY KEY (trace_id, turn)
) WITHOUT ROWID;
-- What `matching.py` remembers, so that a later file can go on with a conversation.
CREATE TABLE sightings (turn TEXT UNIQUE, opening TEXT, begun TEXT, closing TEXT, seen BLOB);
CREATE INDEX sightings_by_opening ON sightings (opening);
CREATE INDEX sightings_by_first_event ON sightings (begun);
CREATE INDEX sightings_by_closing ON sightings (closing);
CREATE TABLE records (hash TEXT PRIMARY KEY, turn TEXT, ids BLOB) WITHOUT ROWID;

CREATE TABLE tools (name TEXT PRIMARY KEY, definition BLOB NOT NULL);
CREATE TABLE marks (name TEXT PRIMARY KEY);

PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {_VERSION};
COMMIT;
"""

LOGS = Layout(
    _SCHEMA,
    _VERSION,
    _APPLICATION_ID,
    noun="store of turns",
    rows="turns",
    purge_command="sotu logs purge",
    if_foreign="Move it away; a new one will be made",
)
