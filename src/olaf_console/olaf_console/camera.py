"""A film set: the character on a floor, lit, and a camera that tracks him or is fixed."""

from collections.abc import Sequence

import mujoco
import numpy as np

from olaf_console.stage import FLOOR, LINES, SKY, TILE, Follower, PosedModel
from olaf_core import Array, rotations
from olaf_core.character import Character
from olaf_core.mjcf import TORSO
from olaf_sim.scenes.schema import DrawnBox

BEARING = 62.0  # degrees to his left: enough of a side view to show the feet roll
ELEVATION = 6.0  # degrees
FIELD_OF_VIEW = 24.0  # degrees
MARGIN = 1.2  # the picture's height over his
FLOOR_SIZE = 12.0  # m, from the centre; the floor moves with him
STAGE_ELEVATION = 12.0  # degrees: high enough to show how far upstage he is
REACH = 0.42  # of his height: how far to each side a fixed camera leaves room for his arms


class Camera:
    """Needs a current OpenGL context from its creation until `close`.

    Given a `stage`, which is rows of points on the floor in m, it stands still and shows him whole
    at each of them. Otherwise it follows him.
    """

    def __init__(
        self,
        character: Character,
        width: int,
        height: int,
        shapes: Sequence[DrawnBox] = (),
        draft: bool = False,
        stage: Array | None = None,
    ) -> None:
        self._stage = stage
        across = 0.0 if stage is None else np.linalg.norm(np.ptp(stage, axis=0))
        floor = FLOOR_SIZE + TILE * np.ceil(4 * across / TILE)
        self._model = _film_set(character, width, height, shapes, floor, draft)
        self._tall = [
            self._model.geom(f"film_{shape.name}").id
            for shape in shapes
            if shape.frame == "world" and shape.size[2] > character.standing_height
        ]
        self._puppet = PosedModel(character, self._model)
        self._follower = Follower()
        self._scene = mujoco.MjvScene(self._model, self._model.ngeom + 100)
        self._scene.flags[mujoco.mjtRndFlag.mjRND_FOG] = True
        self._options = mujoco.MjvOption()
        self._options.sitegroup[:] = 0
        self._context: mujoco.MjrContext | None = None
        self._viewport = mujoco.MjrRect(0, 0, width, height)
        self._view = mujoco.MjvCamera()
        self._view.elevation = -ELEVATION
        self._view.distance = (
            MARGIN * self._puppet.height / 2 / np.tan(np.radians(FIELD_OF_VIEW / 2))
        )
        look = self._model.vis.map
        self._usual = self._view.distance, look.fogstart, look.fogend
        self._light_distance = 2 * self._puppet.height + 2 * across
        self.cut(0.0)

    def cut(self, heading: float, bearing: float = BEARING) -> None:
        """Take up position `bearing` degrees to the left of one who faces `heading`, in rad."""
        self._view.azimuth = 180 + bearing + np.degrees(heading)
        light = rotations.turn(np.array([-0.6, -0.25, -0.9]), np.array(heading))
        self._model.light_dir[0] = light / np.linalg.norm(light)
        if self._stage is not None:
            self._take_in(self._stage)

    def _take_in(self, stage: Array) -> None:
        """Aim at the middle of the stage, from the least distance at which all of it is in view."""
        view, height = self._view, self._puppet.height
        view.elevation = -STAGE_ELEVATION
        middle = (stage.min(0) + stage.max(0)) / 2
        view.lookat[:] = middle[0], middle[1], 0.48 * height
        points = np.vstack([stage, stage + np.array([0, 0, height])]) - view.lookat
        axes = rotations.from_euler(np.radians([0, STAGE_ELEVATION, view.azimuth]))
        depth, side, up = (points @ axes).T
        aspect = self._viewport.width / self._viewport.height
        half = np.maximum(
            (abs(side) + REACH * height) / aspect, abs(up) + (MARGIN - 1) * height / 2
        )
        view.distance = np.max(half / np.tan(np.radians(FIELD_OF_VIEW / 2)) - depth)
        distance, fog_start, fog_end = self._usual
        further = (view.distance + depth.max() - distance) / self._model.stat.extent
        look = self._model.vis.map
        look.fogstart, look.fogend = fog_start + further, fog_end + further
        self.close()  # MuJoCo reads the fog only when it makes a context

    def shoot(self, position: Array, rotation: Array, angles: Array, elapsed: float) -> Array:
        """An RGB picture of this torso pose and these joint angles, `elapsed` s after the last."""
        model, centre = self._model, self._follower.follow(position, elapsed)
        if self._stage is None:
            self._view.lookat[:] = centre[0], centre[1], 0.48 * self._puppet.height
        below = self._view.lookat * (1, 1, 0)
        model.body("film_floor").pos = below - below % TILE
        model.light_pos[0] = centre - self._light_distance * model.light_dir[0]
        data = self._puppet.pose(position, rotations.to_quaternion(rotation), angles)
        mujoco.mj_camlight(model, data)
        self._clear_view(data, position)
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(
            model, data, self._options, None, self._view, everything, self._scene
        )
        if self._context is None:
            self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
            mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        mujoco.mjr_render(self._viewport, self._scene, self._context)
        picture = np.empty((self._viewport.height, self._viewport.width, 3), dtype=np.uint8)
        mujoco.mjr_readPixels(picture, None, self._viewport, self._context)
        return picture[::-1]

    def _clear_view(self, data: mujoco.MjData, position: Array) -> None:
        """Hide the scene's tall shapes while they stand between him and the camera."""
        model, view = self._model, self._view
        back = rotations.turn(np.array([-1.0, 0, 0]), np.radians(view.azimuth))
        aside = np.cross(back, [0, 0, self._puppet.height / 3])
        for geom in self._tall:
            box = data.geom_xpos[geom], data.geom_xmat[geom], model.geom_size[geom]
            hits = [
                mujoco.mju_rayGeom(*box, position + side * aside, back, model.geom_type[geom])
                for side in (-1, 0, 1)
            ]
            model.geom_rgba[geom, 3] = not any(0 <= hit <= view.distance for hit in hits)

    def close(self) -> None:
        if self._context is not None:
            self._context.free()
        self._context = None


def _film_set(
    character: Character,
    width: int,
    height: int,
    shapes: Sequence[DrawnBox],
    floor: float,
    draft: bool,
) -> mujoco.MjModel:
    spec = character.spec()
    for shape in shapes:
        (spec.worldbody if shape.frame == "world" else spec.bodies[TORSO]).add_geom(
            name=f"film_{shape.name}",
            type=mujoco.mjtGeom.mjGEOM_BOX,
            pos=shape.position,
            quat=[np.cos(shape.yaw / 2), 0, 0, np.sin(shape.yaw / 2)],
            size=np.divide(shape.size, 2),
            rgba=[*shape.colour, 1],
        )
    for light in spec.lights:
        spec.delete(light)
    look = spec.visual
    look.global_.offwidth, look.global_.offheight, look.global_.fovy = width, height, FIELD_OF_VIEW
    look.quality.numslices, look.quality.numstacks = (16, 10) if draft else (40, 24)
    look.quality.shadowsize = 512 if draft else 1024 if height < 300 else 2048
    if draft:
        look.quality.offsamples, look.quality.numquads = 0, 1
    look.headlight.ambient, look.headlight.diffuse = [0.52, 0.55, 0.6], [0.24] * 3
    look.headlight.specular = [0] * 3
    spec.stat.extent = 3 * character.standing_height  # the unit of the distances below
    look.map.shadowclip, look.map.fogstart, look.map.fogend, look.map.znear = 1.0, 3.2, 7.0, 0.2
    look.map.zfar *= floor / FLOOR_SIZE
    if shapes:  # the fog that hides the floor's edge must not hide the scene
        look.map.fogstart, look.map.fogend = 0.6 * FLOOR_SIZE, FLOOR_SIZE
    sky = np.divide(SKY, 255)
    look.rgba.fog = [*sky, 1]
    spec.add_texture(
        name="film_sky",
        type=mujoco.mjtTexture.mjTEXTURE_SKYBOX,
        builtin=mujoco.mjtBuiltin.mjBUILTIN_FLAT,
        rgb1=sky,
        rgb2=sky,
        width=8,
        height=48,
    )
    spec.worldbody.add_light(
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, diffuse=[0.36, 0.33, 0.27], specular=[0] * 3
    )
    # Sparse dots show his speed and that his feet do not slide, and cost a GIF very little.
    y, x = np.mgrid[-1:1:128j, -1:1:128j]
    tile = np.where((np.hypot(x, y) < 0.09)[..., None], LINES, FLOOR).astype(np.uint8)
    texture = spec.add_texture(
        name="film_floor", type=mujoco.mjtTexture.mjTEXTURE_2D, width=128, height=128, nchannel=3
    )
    texture.data = tile.tobytes()
    material = spec.add_material(name="film_floor", texrepeat=[2 * floor / TILE] * 2)
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "film_floor"
    spec.worldbody.add_body(name="film_floor").add_geom(
        type=mujoco.mjtGeom.mjGEOM_PLANE, size=[floor, floor, 1], material="film_floor"
    )
    return spec.compile()
