"""What the workers do. A job takes frames and returns frames by name, and never opens the database."""
