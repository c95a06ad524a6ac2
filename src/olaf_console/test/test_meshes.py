import mujoco
import numpy as np
import pytest

from olaf_console.meshes import body_meshes
from olaf_core.character import load_character
from olaf_description import OLAF

TETRAHEDRON = '<mesh name="m" vertex="0 0 0 .3 0 0 0 .2 0 0 0 .1"/>'


@pytest.mark.parametrize(
    "shape",
    [
        'type="sphere" size=".1"',
        'type="capsule" size=".05 .2"',
        'type="cylinder" size=".05 .2"',
        'type="box" size=".1 .2 .3"',
        'type="ellipsoid" size=".1 .2 .3"',
        'type="mesh" mesh="m"',
    ],
)
def test_mesh_has_the_volume_centre_and_inertia_of_its_geom(shape):
    model = mujoco.MjModel.from_xml_string(f"""<mujoco><asset>{TETRAHEDRON}</asset><worldbody><body>
        <geom {shape} pos=".1 .2 .3" euler="10 20 30" density="1" rgba="1 0 0 1"/>
        <geom size="1" group="3" mass="0"/></body></worldbody></mujoco>""")
    [(colour, mesh)] = body_meshes(model, 1).items()
    axes = np.zeros(9)
    mujoco.mju_quat2Mat(axes, model.body_iquat[1])
    inertia = axes.reshape(3, 3) * model.body_inertia[1] @ axes.reshape(3, 3).T
    assert colour == (255, 0, 0, 255)
    assert mesh.volume == pytest.approx(model.body_mass[1], rel=0.02)
    np.testing.assert_allclose(mesh.center_mass, model.body_ipos[1], atol=1e-4)
    np.testing.assert_allclose(mesh.moment_inertia, inertia, atol=0.02 * inertia.max())


def test_olaf_is_as_tall_as_the_paper_says():
    character = load_character(OLAF)
    model, data = character.model, mujoco.MjData(character.model)
    data.qpos[2] = character.standing_height
    mujoco.mj_kinematics(model, data)
    top = max(
        (mesh.vertices @ data.xmat[body, 6:]).max() + data.xpos[body, 2]
        for body in range(model.nbody)
        for mesh in body_meshes(model, body).values()
    )
    assert top == pytest.approx(0.887, abs=1e-4)
