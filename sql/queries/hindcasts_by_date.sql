SELECT issue_date, count(*) AS hindcasts
FROM hindcasts
WHERE forecaster = $forecaster
    AND issue_date BETWEEN $first AND $last
    AND ($stations::VARCHAR[] IS NULL OR list_contains($stations::VARCHAR[], station))
GROUP BY issue_date;
