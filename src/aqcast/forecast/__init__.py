"""From what was known at a cutoff to the days ahead. Frames in, frames out."""
