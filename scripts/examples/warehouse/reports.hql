USE weblogs;
SHOW PARTITIONS hits;

SET hive.cli.print.header=true;
SELECT year, month, count(*) AS hits FROM hits GROUP BY year, month ORDER BY year, month;

SELECT page, count(*) AS not_found FROM hits WHERE status = 404 GROUP BY page ORDER BY not_found DESC;

SELECT page, millis, rank() OVER (ORDER BY millis DESC) AS slowest
FROM hits WHERE moment BETWEEN '2024-02-29 09:00:00' AND '2024-02-29 12:00:00'
ORDER BY slowest, page LIMIT 3;

SELECT 'visits' AS what, count(*) AS total, round(avg(pages), 1) AS mean_pages FROM visits;
