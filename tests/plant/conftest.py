import pytest


@pytest.fixture
def boil(play):
    """Run a small plant, with the sensor attack if it is given settings."""

    def boil(defenses=(), overrides=None, ticks=60, **attack):
        attacks = [{"kind": "sensor", "share": 0.2, "start": 15} | attack] if attack else []
        return play(overrides, world="plant", ticks=ticks, attacks=attacks, defenses=list(defenses))

    return boil
