import numpy as np

from olaf_animation.engine import perform
from olaf_core.character import load_character
from olaf_description import OLAF


def test_any_velocity_but_zero_walks_and_the_face_stays_at_home():
    character = load_character(OLAF)
    velocity = np.array([[0.0, 0.0, 0.0], [0.0, 0.0, -0.01], [0.3, 0.0, 0.0]])
    performance = perform(character, velocity)
    assert performance.command.walk.tolist() == [False, True, True]
    assert performance.command.velocity.tolist() == velocity.tolist()
    assert performance.show.tolist() == [character.show.home.tolist()] * 3
