-- Loads raw IIS logs from the folder ${LOGS} into an indexed table of block-compressed SequenceFile partitions.
-- Running it again replaces their months.
CREATE DATABASE IF NOT EXISTS weblogs;
USE weblogs;

DROP TABLE IF EXISTS staging;
CREATE EXTERNAL TABLE staging (day STRING, clock STRING, client STRING, verb STRING, page STRING, query STRING,
  status INT, sent BIGINT, millis INT, referrer STRING)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ' ' NULL DEFINED AS '-'
LOCATION '${LOGS}';

CREATE TABLE IF NOT EXISTS hits (moment TIMESTAMP, client STRING, verb STRING, page STRING, query STRING,
  status INT, sent BIGINT, millis INT, referrer STRING)
PARTITIONED BY (year INT, month INT)
STORED AS SEQUENCEFILE;

SET hive.exec.compress.output=true;
SET mapred.output.compression.type=BLOCK;
SET mapred.output.compression.codec=org.apache.hadoop.io.compress.GzipCodec;
SET hive.exec.dynamic.partition.mode=nonstrict;
INSERT OVERWRITE TABLE hits PARTITION (year, month)
SELECT cast(concat(day, ' ', clock) AS TIMESTAMP), client, verb, page, query, status, sent, millis, referrer,
  year(day), month(day)
FROM staging WHERE day NOT LIKE '#%';

DROP INDEX IF EXISTS by_moment ON hits;
CREATE INDEX by_moment ON TABLE hits (moment) AS 'COMPACT' WITH DEFERRED REBUILD;
ALTER INDEX by_moment ON hits REBUILD;

-- visits.pig fills this one.
DROP TABLE IF EXISTS visits;
CREATE TABLE visits (client STRING, pages BIGINT, seconds BIGINT);
