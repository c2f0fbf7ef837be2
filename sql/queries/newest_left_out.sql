-- The newest date or hour that does not fit among a table's newest rows. The very newest always fits.
SELECT max(moment)::VARCHAR
FROM (
    SELECT {dated_by} AS moment, count(*) AS own, sum(count(*)) OVER (ORDER BY {dated_by} DESC) AS so_far
    FROM {table}
    GROUP BY {dated_by}
)
WHERE so_far > greatest(?, own);
