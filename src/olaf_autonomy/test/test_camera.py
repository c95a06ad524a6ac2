"""From images to `people`. OLAF_FACE_DETECTOR names a YuNet file for the tests that need one."""

import math
import os
from contextlib import suppress
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest
from geometry_msgs.msg import PoseArray
from matplotlib.cbook import get_sample_data
from PIL import Image
from sensor_msgs import msg

from olaf_autonomy.camera.detector import FaceDetector, find_detector
from olaf_autonomy.camera.geometry import FACE_WIDTH, locate
from olaf_autonomy.camera.images import Device, read_image
from olaf_autonomy.camera.node import Watcher
from olaf_autonomy.camera.options import CameraOptions
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_msgs.msg import ActuatorStates

KINDS = {"cls": 1, "obj": 1, "bbox": 4}  # of YuNet's outputs, with their widths


@pytest.fixture(scope="module")
def detector():
    if not (path := os.environ.get("OLAF_FACE_DETECTOR")):
        pytest.skip("OLAF_FACE_DETECTOR names no YuNet file")
    return FaceDetector(find_detector(Path(path)))


def test_each_face_in_a_photograph_is_found_once_and_the_smaller_is_further(detector):
    portrait = Image.open(get_sample_data("grace_hopper.jpg"))  # her nose is at (265, 225)
    scene = Image.new("RGB", (1280, 720), "grey")
    assert len(detector(scene)) == 0
    scene.paste(portrait, (0, 100))
    scene.paste(portrait.reduce(3), (900, 50))
    boxes = np.array(sorted(detector(scene).tolist()))
    assert boxes[:, :2] == pytest.approx(np.array([[265, 325], [988, 125]]), abs=20)
    near, far = locate(boxes, scene.size, 1.2)
    assert far[0] / near[0] == pytest.approx(3, rel=0.15) and near[1] > 0 > far[1]


def red_finder(path, side):
    """A network with YuNet's outputs. Each cell that is all red is a face of 64 × 32 pixels."""
    onnx = pytest.importorskip("onnx")
    lines, outputs = [], []
    for s in (8, 16, 32):
        box = f"0.5, 0.5, {math.log(64 / s):f}, {math.log(32 / s):f}"
        outputs += [f"float[1, n{s}, {n}] {kind}_{s}" for kind, n in KINDS.items()]
        lines.append(f"""
            cells{s} = AveragePool <kernel_shape = [{s}, {s}], strides = [{s}, {s}]> (red)
            cls_{s} = Reshape (cells{s}, column)
            obj_{s} = Identity (cls_{s})
            box{s} = Constant <value = float[4] {{{box}}}> ()
            ones{s} = Pow (cls_{s}, zero)
            bbox_{s} = Mul (ones{s}, box{s})""")
    text = f"""<ir_version: 8, opset_import: ["": 17]>
        finder (float[1, 3, {side}, {side}] bgr) => ({", ".join(outputs)})
        <float[1, 3, 1, 1] pick = {{0, 0, 0.0039}}, int64[3] column = {{1, -1, 1}},
         float zero = {{0}}> {{ red = Conv (bgr, pick) {"".join(lines)} }}"""
    onnx.save(onnx.parser.parse_model(text), path)
    return path


@pytest.mark.parametrize("side", [640, "any"])
def test_the_detector_s_cells_become_one_box_a_face_in_the_image_s_own_pixels(side, tmp_path):
    red_finder(tmp_path / "Finder.ONNX", side)
    detect, image = FaceDetector(find_detector(tmp_path)), Image.new("RGB", (1280, 720), "blue")
    assert detect(image).shape == (0, 4)
    image.paste("red", (192, 320, 224, 352))  # four small cells and a larger one
    image.paste("red", (1040, 80, 1056, 96))
    boxes = np.array(sorted(detect(image).tolist()))
    assert boxes == pytest.approx(np.array([[208, 336, 128, 64], [1048, 88, 128, 64]]), abs=8.1)


def test_a_file_that_is_no_face_detector_is_refused(tmp_path):
    with pytest.raises(OlafError, match="not a YuNet face detector"):
        FaceDetector(OLAF / "policies/stand.onnx")
    with pytest.raises(OlafError, match="holds 0 ONNX files"):
        find_detector(tmp_path)


def test_a_face_is_put_where_a_pinhole_camera_would_have_seen_it():
    head, focal_length = np.array([2.0, 0.5, 0.8]), 320  # 90° across 640 pixels
    u, v = np.array([320, 240]) - focal_length * head[1:] / head[0]
    box = np.array([[u, v, focal_length * FACE_WIDTH / head[0], 1]])
    assert locate(box, (640, 480), math.pi / 2)[0] == pytest.approx(head)


@pytest.mark.parametrize(
    ("encoding", "row", "pixel"),
    [
        ("rgb8", [1, 2, 3, 4, 5, 6], (4, 5, 6)),
        ("bgr8", [1, 2, 3, 4, 5, 6, 0, 0], (6, 5, 4)),  # with padding
        ("rgba8", [1, 2, 3, 9, 4, 5, 6, 9], (4, 5, 6)),
        ("BGRA8", [1, 2, 3, 9, 4, 5, 6, 9], (6, 5, 4)),
        ("mono8", [1, 2], 2),
        ("yuv422_yuy2", [1, 128, 2, 128], 2),
        ("yuv422", [128, 1, 128, 2], 2),
    ],
)
def test_the_usual_encodings_are_read_and_a_short_image_is_refused(encoding, row, pixel):
    image = msg.Image(width=2, height=2, encoding=encoding, step=len(row))
    image.data = [0] * len(row) + row
    assert read_image(image).getpixel((1, 1)) == pixel
    image.height = 3
    with pytest.raises(OlafError, match=r"are no .* image of 2 × 3"):
        read_image(image)


def test_a_video_gives_its_images_and_ends(tmp_path, probe):
    writer = imageio_ffmpeg.write_frames(str(video := tmp_path / "red.mp4"), (32, 16), fps=10)
    for frame in [None, *[bytes([200, 0, 0]) * 32 * 16] * 3]:
        writer.send(frame)
    writer.close()
    device = Device(video)
    probe.until(lambda: not device.open)
    assert device.take().getpixel((9, 9)) == pytest.approx((200, 0, 0), abs=20)
    assert device.take() is None
    with pytest.raises(OlafError, match="no such camera"):
        Device(tmp_path / "video0")


def test_a_camera_on_the_head_turns_with_it(probe):
    character, image = load_character(OLAF), Image.new("RGB", (640, 480))
    ahead = np.array([[320, 240, 320 * FACE_WIDTH / 3, 1]])  # 3 m along the camera's axis
    options = CameraOptions(field_of_view=90, tilt=30)
    watcher = Watcher(probe.node, character, options, lambda _: ahead)
    with pytest.raises(OlafError, match="no robot says"):
        watcher.look(image)
    heard, states = (
        probe.listen(PoseArray, "people"),
        probe.publisher(ActuatorStates, "body/states"),
    )

    def seen():
        states.publish(ActuatorStates(name=character.neck.names, position=[0.6, 0.0, 0.0]))
        with suppress(OlafError):
            watcher.look(image)
        return heard

    (pose,) = probe.until(seen)[0].poses
    assert math.atan2(pose.position.y, pose.position.x) == pytest.approx(0.6, abs=0.03)
    assert 1.5 < pose.position.z < 2.2 and heard[0].header.frame_id == "base_link"
