-- The tables are private. The four views at the end are the contract, and use
-- nothing that SQLite 3.40 lacks.

CREATE TABLE run_row (
    id          INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused after a delete
    uid         TEXT NOT NULL UNIQUE,
    started_at  TEXT NOT NULL,
    recorded_at TEXT NOT NULL,
    source      TEXT NOT NULL,
    status      TEXT NOT NULL,
    machine     TEXT NOT NULL,
    git_commit  TEXT,
    commit_time TEXT,
    branch      TEXT,
    dirty       INTEGER,
    subject     TEXT,
    repo_url    TEXT,
    excluded    INTEGER NOT NULL,
    tags        TEXT NOT NULL,
    env         TEXT NOT NULL
);
CREATE INDEX run_by_time ON run_row (started_at);
CREATE INDEX run_by_commit ON run_row (git_commit);

CREATE TABLE series_row (
    id        INTEGER PRIMARY KEY, -- a hash of the other columns
    machine   TEXT NOT NULL,
    benchmark TEXT NOT NULL,
    params    TEXT NOT NULL,
    impl      TEXT,
    threads   INTEGER,
    backend   TEXT,
    device    TEXT,
    metric    TEXT NOT NULL,
    unit      TEXT NOT NULL
);

CREATE TABLE result_row (
    id          INTEGER PRIMARY KEY,
    run         INTEGER NOT NULL REFERENCES run_row,
    series      INTEGER NOT NULL REFERENCES series_row,
    started_at  TEXT NOT NULL, -- the run's, so that one index holds a series' history in order
    better      TEXT,
    status      TEXT NOT NULL,
    note        TEXT,
    n           INTEGER NOT NULL,
    min REAL, p50 REAL, p90 REAL, p95 REAL, p99 REAL, max REAL, mean REAL, stddev REAL, cv REAL,
    stop_reason TEXT,
    flops       REAL,
    bytes       REAL,
    attrs       TEXT
);
CREATE UNIQUE INDEX result_by_run ON result_row (run, series);
CREATE INDEX result_by_series ON result_row (series, started_at);

-- A result's samples are one JSON array. An element is a bare number, which
-- takes this row's defaults, or [number, iterations, round, flags], of which
-- the last two may be left out.
CREATE TABLE sample_pack (
    result     INTEGER PRIMARY KEY REFERENCES result_row,
    divisor    INTEGER NOT NULL, -- value = number / divisor
    iterations INTEGER,
    per_round  INTEGER NOT NULL, -- round = seq / per_round
    numbers    TEXT NOT NULL
);

CREATE VIEW runs AS
SELECT id AS run_id, uid, started_at, source, status, machine, git_commit, commit_time, branch,
       dirty, subject, repo_url, excluded, tags, env, recorded_at
FROM run_row;

CREATE VIEW series AS
SELECT s.id AS series_id, s.machine, s.benchmark, s.params, s.impl, s.threads, s.backend,
       s.device, s.metric, s.unit,
       (SELECT r.id
        FROM result_row r JOIN run_row u ON u.id = r.run
        WHERE r.series = s.id AND NOT u.excluded
        ORDER BY r.started_at DESC, u.recorded_at DESC, u.uid DESC
        LIMIT 1) AS latest_result_id
FROM series_row s;

-- Outer joins let SQLite leave out a table that a query does not mention.
CREATE VIEW results AS
SELECT r.id AS result_id, r.run AS run_id, r.series AS series_id, r.started_at, u.git_commit,
       u.branch, s.machine, s.benchmark, s.params, s.impl, s.threads, s.backend, s.device,
       s.metric, s.unit, r.better, r.status, r.note, r.n, r.min, r.p50, r.p90, r.p95, r.p99,
       r.max, r.mean, r.stddev, r.cv, r.stop_reason, r.flops, r.bytes,
       coalesce(r.attrs, '{}') AS attrs
FROM result_row r
LEFT JOIN series_row s ON s.id = r.series
LEFT JOIN run_row u ON u.id = r.run;

CREATE VIEW samples AS
SELECT r.id AS result_id, r.run AS run_id, r.series AS series_id, s.machine, s.benchmark,
       s.params, s.impl, s.threads, s.backend, s.device, s.metric, s.unit,
       coalesce(iif(j.type = 'array', j.value ->> 2, NULL), j.key / p.per_round) AS round,
       j.key AS seq,
       CAST(iif(j.type = 'array', j.value ->> 0, j.value) AS REAL) / p.divisor AS value,
       iif(j.type = 'array', nullif(j.value ->> 1, 0), p.iterations) AS iterations,
       coalesce(iif(j.type = 'array', j.value ->> 3, NULL), '') AS flags
FROM result_row r
LEFT JOIN series_row s ON s.id = r.series
CROSS JOIN sample_pack p ON p.result = r.id
CROSS JOIN json_each(p.numbers) j;
