"""The character on a floor, in the browser."""

import math
from collections.abc import Sequence

import mujoco
import numpy as np
import viser

from olaf_console.meshes import body_meshes
from olaf_console.stage import FLOOR, LINES, SKY, TILE, Follower, Puppet
from olaf_core import Array, rotations
from olaf_core.character import Character
from olaf_core.mjcf import TORSO

FARTHEST = 1e6  # m; a position beyond this is a broken message


class Scene:
    """Takes joint angles and torso poses as they come, and shows the latest on `draw`."""

    def __init__(self, server: viser.ViserServer, character: Character, shown: bool = True) -> None:
        self._server = server
        self._puppet = Puppet(character, character.model)
        self._index = {name: i for i, name in enumerate(character.joints.names)}
        self._angles = character.joints.home.copy()
        self._position: Array = np.array([0, 0, character.standing_height])
        self._quaternion: Array = np.array([1.0, 0, 0, 0])
        self._follower = Follower()
        self._add_surroundings(self._puppet.height)
        self._bodies = self._add_bodies(character.model)
        self.draw(0)
        self.show(shown)

    @property
    def heading(self) -> Array:
        return rotations.heading(rotations.from_quaternion(self._quaternion))

    def set_joints(self, names: Sequence[str], angles: Sequence[float]) -> None:
        """Any of the joints, in any order. Unknown names and non-finite angles are skipped."""
        for name, angle in zip(names, angles, strict=False):
            if name in self._index and math.isfinite(angle):
                self._angles[self._index[name]] = angle

    def set_torso(self, position: Array, quaternion: Array) -> None:
        """The quaternion is w, x, y, z. What is not a pose is skipped."""
        if np.abs(position).max() < FARTHEST and 0.1 < np.abs(quaternion).max() < 10:
            self._position, self._quaternion = position, quaternion

    def show(self, shown: bool) -> None:
        """A browser updates its panels only between two pictures, which can take it seconds."""
        for part in (self._floor, self._sun, *self._bodies.values()):
            if part.visible != shown:
                part.visible = shown

    def draw(self, elapsed: float) -> None:
        """Send the pose; `elapsed` is the time in seconds since the last one."""
        # The camera follows by the floor sliding under him, which leaves the mouse free to orbit.
        centre = self._follower.follow(self._position, elapsed)
        data = self._puppet.pose(self._position - centre, self._quaternion, self._angles)
        with self._server.atomic():
            self._floor.position = -(centre % (2 * TILE))
            for body, frame in self._bodies.items():
                frame.position = data.xpos[body].copy()
                frame.wxyz = data.xquat[body].copy()

    def _add_surroundings(self, height: float) -> None:
        scene, camera = self._server.scene, self._server.initial_camera
        camera.position = (2.0 * height, -0.9 * height, 0.8 * height)
        camera.look_at = (0, 0, 0.47 * height)
        camera.fov = 0.65  # rad
        scene.set_background_image(np.full((2, 2, 3), SKY, dtype=np.uint8), format="png")
        scene.configure_default_lights(enabled=False)
        scene.configure_environment_map(None)
        scene.add_light_hemisphere("/sky", ground_color=LINES, intensity=3.2, position=(0, 0, 1))
        self._sun = scene.add_light_directional(
            "/sun", intensity=3.0, cast_shadow=True, position=(3, 1, 4)
        )
        self._floor = scene.add_grid(
            "/floor",
            width=40,
            height=40,
            cell_size=TILE,
            section_size=2 * TILE,
            cell_color=LINES,
            section_color=LINES,
            plane_color=FLOOR,
            plane_opacity=1,
            fade_distance=15,
            shadow_opacity=0.25,
        )

    def _add_bodies(self, model: mujoco.MjModel) -> dict[int, viser.FrameHandle]:
        frames = {}
        for body in range(TORSO, model.nbody):
            meshes = body_meshes(model, body)
            if meshes:
                frames[body] = self._server.scene.add_frame(f"/body_{body}", show_axes=False)
            for i, ((red, green, blue, opacity), mesh) in enumerate(meshes.items()):
                self._server.scene.add_mesh_simple(
                    f"/body_{body}/mesh_{i}",
                    mesh.vertices,
                    mesh.faces,
                    color=(red, green, blue),
                    opacity=opacity / 255 if opacity < 255 else None,
                    receive_shadow=False,
                )
        return frames
