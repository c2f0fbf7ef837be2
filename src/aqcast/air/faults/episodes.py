"""What the rules know of real pollution episodes."""

# From here up, an instrument may sit at the top of its range during a real episode.
EPISODE = {"so2": 475, "no2": 280, "pm10": 350, "pm25": 250, "o3": 400, "co": 5}
OTHER_SIZE = {"pm10": "pm25", "pm25": "pm10"}
