-- Cuts each client's hits into visits at gaps of over half an hour, reading and writing tables by name.
DEFINE Sessionize datafu.pig.sessions.Sessionize('30m');

hits = LOAD 'weblogs.hits' USING org.apache.hive.hcatalog.pig.HCatLoader();
recent = FOREACH (FILTER hits BY year >= 2024) GENERATE ToMilliSeconds(moment) AS millis, client;
marked = FOREACH (GROUP recent BY client) {
    in_order = ORDER recent BY millis;
    GENERATE FLATTEN(Sessionize(in_order)) AS (millis, client, visit);
};
visits = FOREACH (GROUP marked BY (client, visit)) GENERATE group.client AS client, COUNT(marked) AS pages,
    (MAX(marked.millis) - MIN(marked.millis)) / 1000 AS seconds;
STORE visits INTO 'weblogs.visits' USING org.apache.hive.hcatalog.pig.HCatStorer();
