SELECT DISTINCT city FROM city_daily;
