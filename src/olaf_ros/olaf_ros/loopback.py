"""Keeping DDS on this computer.

The discovery range `LOCALHOST` only limits whom a process looks for: its sockets still listen on
every network. So that range is replaced by settings of the DDS vendor's own. Launch files import
this on the system's Python, so it needs only the standard library.
"""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from ipaddress import ip_address
from pathlib import Path
from tempfile import NamedTemporaryFile
from xml.etree import ElementTree

from olaf_core.errors import OlafError

RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
PROFILES = "FASTRTPS_DEFAULT_PROFILES_FILE"
PARTICIPANTS = 100  # processes in one domain, which is all that Fast DDS finds ports for

_OURS = "olaf_loopback"
_LOCATOR = "<locator><udpv4><address>127.0.0.1</address></udpv4></locator>"
_FAST_DDS = f"""
<profiles>
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>{_OURS}_shm</transport_id><type>SHM</type>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>{_OURS}_udp</transport_id><type>UDPv4</type>
      <maxInitialPeersRange>{PARTICIPANTS}</maxInitialPeersRange>
      <interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="{_OURS}" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports>
        <transport_id>{_OURS}_shm</transport_id><transport_id>{_OURS}_udp</transport_id>
      </userTransports>
      <builtin>
        <metatrafficUnicastLocatorList>{_LOCATOR}</metatrafficUnicastLocatorList>
        <initialPeersList>{_LOCATOR}</initialPeersList>
      </builtin>
    </rtps>
  </participant>
</profiles>"""
_CYCLONE_DDS = (
    "<CycloneDDS><Domain><General>"
    '<Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces>'
    "<AllowMulticast>false</AllowMulticast></General>"
    "<Discovery><ParticipantIndex>auto</ParticipantIndex>"
    f"<MaxAutoParticipantIndex>{PARTICIPANTS}</MaxAutoParticipantIndex>"
    '<Peers><Peer address="127.0.0.1"/></Peers></Discovery></Domain></CycloneDDS>'
)


def remote_peers(environment: Mapping[str, str]) -> list[str]:
    """The other computers that `ROS_STATIC_PEERS` names, and so lets in."""
    peers = map(str.strip, environment.get("ROS_STATIC_PEERS", "").split(";"))
    return [p for p in peers if p not in ("", "localhost", "::1") and not p.startswith("127.")]


@contextmanager
def loopback_settings(environment: Mapping[str, str]) -> Iterator[dict[str, str]]:
    """The variables that confine a process with this environment to 127.0.0.1.

    There are none unless its range is `LOCALHOST`, with no other computer as a static peer.
    They name a temporary file, so they are valid only inside the context.
    """
    vendor = environment.get("RMW_IMPLEMENTATION") or "rmw_fastrtps"
    known = vendor.startswith(("rmw_fastrtps", "rmw_cyclonedds"))
    if environment.get(RANGE) != "LOCALHOST" or remote_peers(environment) or not known:
        yield {}
        return
    with NamedTemporaryFile(prefix=_OURS, suffix=".xml") as file:
        file.write(ElementTree.tostring(_profiles(environment)))
        file.flush()
        yield {
            RANGE: "SYSTEM_DEFAULT",
            "ROS_LOCALHOST_ONLY": "",  # it would force the range back to LOCALHOST
            "ROS_STATIC_PEERS": "",
            PROFILES: file.name,
            "SKIP_DEFAULT_XML_FILE": "1",
            "CYCLONEDDS_URI": _CYCLONE_DDS,
        }


def _profiles(environment: Mapping[str, str]) -> ElementTree.Element:
    """The user's Fast DDS profiles, with our participant as the default one."""
    files = [Path(environment[PROFILES])] if environment.get(PROFILES) else []
    local = Path("DEFAULT_FASTRTPS_PROFILES.xml").absolute()
    if environment.get("SKIP_DEFAULT_XML_FILE") != "1" and local.exists():
        files.append(local)
    root = ElementTree.Element("dds")
    profiles = ElementTree.SubElement(root, "profiles")  # Fast DDS reads only the first
    for path in dict.fromkeys(file.resolve() for file in files):
        try:
            document = ElementTree.fromstring(path.read_bytes().lstrip())
        except (OSError, ElementTree.ParseError) as error:
            raise OlafError(f"cannot read the Fast DDS profiles in {path}: {error}") from None
        for element in document.iter():
            element.tag = element.tag.rpartition("}")[2]
        for section in document if document.tag == "dds" else [document]:
            if section.tag == "profiles":
                profiles.extend(section)
            else:
                root.append(section)
    for element in list(profiles):
        if _OURS.encode() in ElementTree.tostring(element):  # inherited from a parent of ours
            profiles.remove(element)
    profiles.extend(ElementTree.fromstring(_FAST_DDS))  # the last default participant counts
    return root


def exposed_sockets(pid: int) -> list[str]:
    """A process's UDP sockets that are bound beyond loopback, as `address:port`."""
    own = set()
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(OSError):  # it has been closed
            own.add(str(descriptor.readlink()))
    found = []
    for table in Path(f"/proc/{pid}/net").glob("udp*"):
        for row in map(str.split, table.read_text().splitlines()[1:]):
            if f"socket:[{row[9]}]" in own:
                digits, port = row[1].split(":")  # in words of 32 bits, each in the CPU's order
                words = (int(digits[i : i + 8], 16) for i in range(0, len(digits), 8))
                address = ip_address(b"".join(word.to_bytes(4, sys.byteorder) for word in words))
                if not address.is_loopback:
                    found.append(f"{address}:{int(port, 16)}")
    return found


def is_confined() -> bool:
    """Whether this process has been given the settings."""
    return Path(os.environ.get(PROFILES, "")).name.startswith(_OURS)
