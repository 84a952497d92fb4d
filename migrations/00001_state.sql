-- Times are Unix milliseconds on the database's clock. Ids are text, and '' is no bound.
-- An id or key that is not valid UTF-8, or starts with a quote, is stored Go-quoted.

-- +goose Up

-- One walk over a job's rows. Shard 0 is the whole job, and scope '' its main run.
CREATE TABLE reprint.runs (
    job        TEXT    NOT NULL,
    shard      INTEGER NOT NULL,
    scope      TEXT    NOT NULL,
    shards     INTEGER NOT NULL,
    source     TEXT    NOT NULL, -- digest of what the cursors point into
    versions   TEXT    NOT NULL, -- JSON: the digest of each version's recipe, by name
    pass       BIGINT  NOT NULL,
    finished   BOOLEAN NOT NULL,
    total      BIGINT  NOT NULL, -- rows in this pass, or -1 until they are counted
    started_at BIGINT  NOT NULL,
    PRIMARY KEY (job, shard, scope)
);

-- Every row of a range up to cursor_id, except open_ids, is done or in failures.
CREATE TABLE reprint.ranges (
    job        TEXT    NOT NULL,
    shard      INTEGER NOT NULL,
    scope      TEXT    NOT NULL,
    number     BIGINT  NOT NULL,
    from_id    TEXT    NOT NULL, -- inclusive
    after_id   TEXT    NOT NULL, -- exclusive
    through_id TEXT    NOT NULL, -- inclusive
    remake     TEXT    NOT NULL, -- JSON: versions to make even where they exist
    cursor_id  TEXT    NOT NULL,
    open_ids   TEXT    NOT NULL, -- JSON
    finished   BOOLEAN NOT NULL,
    owner      TEXT    NOT NULL, -- the one holder that may move the cursor
    passed     BIGINT  NOT NULL, -- rows; the next three count originals
    done       BIGINT  NOT NULL,
    failed     BIGINT  NOT NULL,
    skipped    BIGINT  NOT NULL,
    PRIMARY KEY (job, shard, scope, number)
);

CREATE TABLE reprint.failures (
    job       TEXT    NOT NULL,
    row_id    TEXT    NOT NULL,
    ordinal   INTEGER NOT NULL, -- a row may have several originals
    original  TEXT    NOT NULL,
    cause     TEXT    NOT NULL,
    reason    TEXT    NOT NULL,
    subset    TEXT    NOT NULL, -- the --only list that failed, or '' for all versions
    shard     INTEGER NOT NULL,
    failed_at BIGINT  NOT NULL,
    PRIMARY KEY (job, row_id, ordinal)
);

-- The processes that are working on a job.
CREATE TABLE reprint.holders (
    job        TEXT    NOT NULL,
    token      TEXT    NOT NULL,
    shard      INTEGER NOT NULL,
    shared     BOOLEAN NOT NULL, -- cluster workers admit each other
    host       TEXT    NOT NULL,
    pid        INTEGER NOT NULL,
    started_at BIGINT  NOT NULL,
    seen_at    BIGINT  NOT NULL,
    done       BIGINT  NOT NULL,
    failed     BIGINT  NOT NULL,
    skipped    BIGINT  NOT NULL,
    PRIMARY KEY (job, token)
);

-- A strike is written before an original is decoded and removed after, so a dead process leaves it.
CREATE TABLE reprint.strikes (
    job      TEXT    NOT NULL,
    original TEXT    NOT NULL, -- digest of its key and content
    strikes  INTEGER NOT NULL,
    PRIMARY KEY (job, original)
);

-- Versions that were written among originals by a job with no rows.
CREATE TABLE reprint.written (
    destination TEXT NOT NULL,
    version_key TEXT NOT NULL,
    PRIMARY KEY (destination, version_key)
);

-- The S3 endpoints that a job has used. Those with one name are one server.
CREATE TABLE reprint.servers (
    job      TEXT NOT NULL,
    endpoint TEXT NOT NULL, -- '' for AWS
    name     TEXT NOT NULL,
    witness  TEXT NOT NULL, -- the key of an original, or ''
    mark     TEXT NOT NULL, -- its size and time, which a copy on another server does not share
    PRIMARY KEY (job, endpoint)
);

-- Work done in the current pass, by the ten seconds that start at period.
CREATE TABLE reprint.activity (
    job         TEXT    NOT NULL,
    shard       INTEGER NOT NULL,
    period      BIGINT  NOT NULL,
    done        BIGINT  NOT NULL,
    failed      BIGINT  NOT NULL,
    skipped     BIGINT  NOT NULL,
    bytes_in    BIGINT  NOT NULL,
    bytes_out   BIGINT  NOT NULL,
    download_ms BIGINT  NOT NULL,
    process_ms  BIGINT  NOT NULL,
    upload_ms   BIGINT  NOT NULL,
    PRIMARY KEY (job, shard, period)
);
