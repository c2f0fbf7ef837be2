"""Hands the tables to the people who query them."""

from aqcast.home import Home
from aqcast.store import published
from aqcast.tasks.steps import say, step


@step(name="Publish the database")
def publish(home: Home) -> None:
    if published.refresh(home):
        say(f"Updated {home.published.name}")
