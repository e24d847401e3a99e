-- A report on Apache access logs: traffic by day, each day's most read pages, and broken links.
-- The sample logs are synthetic. For your own:  scripts/trotter -p LOGS='/var/log/apache2/access*' weblogs.pig
%default LOGS '$TROTTER_SCRIPT_FOLDER/data/access-*.log'

raw = LOAD '$LOGS' USING org.apache.pig.piggybank.storage.apachelog.CombinedLogLoader()
    AS (client:chararray, logname, user, time:chararray, method, uri:chararray, protocol,
        status:int, bytes:chararray, referrer:chararray, agent:chararray);
people = FILTER raw BY NOT (agent MATCHES '(?i).*bot.*');
hits = FOREACH people GENERATE client, status, (bytes == '-' ? 0L : (long) bytes) AS bytes,
    REGEX_EXTRACT(uri, '^([^?]*)', 1) AS page,
    ToString(ToDate(time, 'dd/MMM/yyyy:HH:mm:ss Z', 'UTC'), 'yyyy-MM-dd') AS day;

traffic = FOREACH (GROUP hits BY day) {
    clients = DISTINCT hits.client;
    errors = FILTER hits BY status >= 400;
    GENERATE group AS day, COUNT(hits) AS hits, COUNT(clients) AS clients, COUNT(errors) AS errors,
        SUM(hits.bytes) / 1024 AS kilobytes;
};
traffic = ORDER traffic BY day;
DESCRIBE traffic;
DUMP traffic;

reads = FILTER hits BY status < 400 AND NOT (page MATCHES '.*\\.(png|css|js|ico)');
counts = FOREACH (GROUP reads BY (day, page)) GENERATE FLATTEN(group) AS (day, page), COUNT(reads) AS reads;
popular = FOREACH (GROUP counts BY day) {
    ranked = ORDER counts BY reads DESC, page;
    best = LIMIT ranked 3;
    GENERATE FLATTEN(best) AS (day, page, reads);
};
popular = ORDER popular BY day, reads DESC, page;
DESCRIBE popular;
DUMP popular;

missing = FILTER hits BY status == 404;
broken = FOREACH (GROUP missing BY page) GENERATE group AS page, COUNT(missing) AS requests;
broken = ORDER broken BY requests DESC, page;
DESCRIBE broken;
DUMP broken;
