"""Roles, frames and physics, whatever way a robot is drawn."""

import re
from dataclasses import replace

import mujoco
import numpy as np
import pytest

from olaf_core.errors import OlafError
from olaf_import.bipeds import Biped
from olaf_motion.kinematics import Kinematics

QUARTER = np.pi / 2
BIPEDS = [
    Biped(leg=0.15, hips=0.9, ankle=("pitch",), knees="backward", neck=(), scrambled=1),
    Biped(leg=0.7, thigh=0.42, hip=("pitch", "roll", "yaw"), arm=6, turned=(QUARTER, 0, 0)),
    Biped(turned=(np.pi, 0, QUARTER), root="left_foot", scrambled=2, ankle=("roll", "pitch")),
    Biped(turned=(0, 0, 0.6), root="head", foot="capsules", neck=("yaw", "pitch", "roll")),
    Biped(hip=("roll", "pitch"), arm=5, turned=(0, QUARTER, 0), scrambled=3),
]


def anonymous(text):
    """Names that say nothing, and the map to them."""
    found = sorted(set(re.findall(r'name="(\w+)"', text)))
    names = {name: f"n{i}" for i, name in enumerate(np.random.default_rng(0).permutation(found))}
    return re.sub(r'"(\w+)"', lambda word: f'"{names.get(word[1], word[1])}"', text), names


def floating(text):
    """As MuJoCo itself reads the model."""
    spec = mujoco.MjSpec.from_string(text)
    spec.compiler.fusestatic = False
    if not (root := spec.worldbody.first_body()).joints:
        root.add_freejoint()
    return spec.compile()


def joint_inertia(model, angles):
    """What the joints feel when the robot floats free, which no choice of root or frame changes."""
    data, full = mujoco.MjData(model), np.zeros((model.nv, model.nv))
    for name, angle in angles.items():
        data.joint(name).qpos = angle
    model.dof_armature[:] = 0
    mujoco.mj_forward(model, data)
    for column, unit in zip(full, np.eye(model.nv), strict=True):
        mujoco.mj_mulM(model, data, column, unit)
    dofs = [model.joint(name).dofadr[0] for name in angles]
    return np.linalg.inv(np.linalg.inv(full)[np.ix_(dofs, dofs)])


@pytest.mark.parametrize(
    ("biped", "form"),
    [*((biped, "urdf") for biped in BIPEDS), *((biped, "mjcf") for biped in BIPEDS[1:4])],
)
def test_a_biped_with_no_telling_names_keeps_its_physics_and_gets_its_roles(load, biped, form):
    text, names = anonymous(getattr(biped, form)())
    character, _ = load(text)
    for side, leg in zip(("left", "right"), character.sides, strict=True):
        parts = [
            *(f"hip_{t}" for t in biped.hip),
            "knee_pitch",
            *(f"ankle_{t}" for t in biped.ankle),
        ]
        assert leg.joints == tuple(names[f"{side}_{part}"] for part in parts)
    assert character.neck.names == tuple(names[f"neck_{turn}"] for turn in biped.neck)
    assert len(character.show) == 2 * biped.arm

    soles = Kinematics(character).soles(np.zeros(len(character.legs)))
    drawn = [[0.05, sign * biped.hips / 2, -1.15] for sign in (1, -1)]
    np.testing.assert_allclose(soles.position / biped.leg, drawn, atol=1e-4)
    np.testing.assert_allclose(soles.rotation, [np.eye(3)] * 2, atol=1e-5)

    source, joints = floating(text), character.joints
    np.testing.assert_allclose(joints.lower, [source.joint(n).range[0] for n in joints.names])
    angles = np.random.default_rng(1).uniform(joints.lower, joints.upper)
    pose = dict(zip(joints.names, angles, strict=True))
    expected = joint_inertia(source, pose)
    found = joint_inertia(character.model, pose)
    np.testing.assert_allclose(found, expected, atol=1e-4 * expected.max())
    assert character.mass == pytest.approx(source.body_mass.sum())


def test_knees_that_could_bend_either_way_follow_the_keyframe_or_the_builder(load):
    text = Biped(neck=()).mjcf().replace('range="0 2.4"', 'range="-2.4 2.4"')
    crouch = "0 0 1 1 0 0 0" + " 0 0 0.6 -1.2 0.6 0" * 2
    posed = text.replace("</mujoco>", f'<keyframe><key qpos="{crouch}"/></keyframe></mujoco>')

    def knee(text, **hints):
        return load(text, **hints)[0].file.joints["left_knee_pitch"].home

    assert knee(text) > 0.5
    assert knee(text, knees="backward") < -0.5
    assert knee(posed) == pytest.approx(-1.2, abs=0.05)
    with pytest.raises(OlafError, match="--knees backward"):
        load(Biped().urdf(), knees="backward")


def test_the_builder_s_word_on_forward_and_feet_beats_the_names(load):
    text = Biped().urdf()
    for hints in ({"forward": "-x"}, {"feet": ("right_foot", "left_foot")}):
        character, said = load(text, **hints)
        assert character.sides[0].joints[0] == "right_hip_yaw"
        assert "forward its -x (as you said)" in said
    with pytest.raises(OlafError, match="did you mean 'left_foot'"):
        load(text, feet=("left_fot", "right_foot"))
    with pytest.raises(OlafError, match="from one hip to the other"):
        load(text, up="+y")


def test_a_foot_drawn_on_tiptoe_stands_on_its_largest_face(load):
    ankle = r'(name="\w+_ankle_pitch" )'
    character, _ = load(re.sub(ankle, r'\1ref="-0.4" ', Biped().mjcf()))
    level, _ = load(Biped().mjcf())
    np.testing.assert_allclose(
        character.model.geom("left_sole").size, level.model.geom("left_sole").size, atol=1e-5
    )
    homes = [each.file.joints["left_ankle_pitch"].home for each in (character, level)]
    assert homes[0] - homes[1] == pytest.approx(-0.4, abs=0.03)


def test_arms_that_are_drawn_stretched_out_hang_at_ease(load):
    text = Biped(arm=2).mjcf()
    for side, sign in (("left", ""), ("right", "-")):
        arm = f"""<body pos="0 {sign}0.1 0.8"><joint name="{side}_wing" axis="1 0 0" range="-2 2"/>
        <geom type="capsule" fromto="0 0 0 0 {sign}0.2 0" size="0.01" mass="0.1"/></body>"""
        text = text.replace("<freejoint />", f"<freejoint />{arm}")
        text = text.replace("</actuator>", f'<motor joint="{side}_wing"/></actuator>')
    show = load(text)[0].show
    raised = {name: home for name, home in zip(show.names, show.home, strict=True) if home}
    assert raised == pytest.approx({"left_wing": -1.32, "right_wing": 1.32}, abs=0.02)


def test_legs_with_too_few_joints_are_named_and_arms_are_not_taken_for_them(load):
    with pytest.raises(OlafError, match=r"left_hip_roll.*4 and 4 joints.*five or six"):
        load(replace(Biped(arm=6), hip=("roll", "pitch"), ankle=("pitch",)).urdf())
