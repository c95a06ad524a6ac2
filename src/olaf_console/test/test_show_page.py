"""A show's music, in a real browser."""

import pytest

from olaf_msgs.msg import TrackAudio, TrackState, VoiceState
from olaf_ros import qos

# `loudness()` is the highest sample that the page is sending to its loudspeaker.
METER = """() => {
    const connect = GainNode.prototype.connect, meters = [];
    GainNode.prototype.connect = function (output) {
        meters.push(connect.call(this, new AnalyserNode(this.context)));
        return connect.call(this, output);
    };
    window.loudness = () => Math.max(0, ...meters.flatMap((meter) => {
        const samples = new Float32Array(2048);
        meter.getFloatTimeDomainData(samples);
        return [...samples];
    }));
}"""


@pytest.fixture(scope="module")
def tab(robot, open_tab):
    tab = open_tab(robot.figures["url"], robot.until)
    robot.status("standing")
    tab.shows("#mode", "Standing")
    return tab


def test_the_page_plays_music_at_the_robot_s_gain_until_it_ends(robot, tab):
    audio = robot.node.create_publisher(TrackAudio, "track_audio", qos.STREAM)
    voice = robot.node.create_publisher(VoiceState, "voice_state", qos.LATCHED)
    tab.page.evaluate(METER)
    tab.page.keyboard.press("f")  # a browser plays no sound before the user has done something
    track = TrackState(id=1, audio="half", loop=True)

    def hears(level, *tracks):
        track.position += 0.2
        audio.publish(TrackAudio(name="half", rate=24_000, samples=[16_384] * 999))
        voice.publish(VoiceState(tracks=tracks))
        return abs(tab.page.evaluate("loudness()") - level) < 0.005

    for track.gain in (0.8, 0.2):
        tab.until(lambda: hears(track.gain / 2, track))
    tab.until(lambda: hears(0))
