"""A policy file, run with ONNX Runtime."""

import json
import shlex
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import onnxruntime

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.documents import validate
from olaf_core.errors import OlafError
from olaf_core.files import read_bytes
from olaf_policy.contract import METADATA_KEY, Metadata, contract_for, mismatch
from olaf_policy.paths import MAX_BYTES
from olaf_policy.paths import find_policy as find_policy
from olaf_policy.paths import policy_path as policy_path
from olaf_policy.skills import installed_skills, skills_of


class UnusablePolicy(OlafError):
    """`field` is the field of the contract that does not fit, if that is the cause."""

    def __init__(self, problem: str, remedy: str, field: str | None = None) -> None:
        super().__init__(f"{problem}; {remedy}")
        self.problem, self.remedy, self.field = problem, remedy, field


class Policy:
    """A network that is known to fit its character. `any_gait` is for one about to be retrained."""

    def __init__(self, path: Path, character: Character, kind: str, any_gait: bool = False) -> None:
        whose = f"--character {shlex.quote(str(character.folder))}"
        remedy = f"make one with: olaf train {kind} {whose}"
        if not (
            path.exists() or any(policy_path(character, k).exists() for k in installed_skills())
        ):
            remedy = f"{character.name} is not trained yet, so run: olaf train all {whose}"
        if not path.exists():
            raise UnusablePolicy(f"{path}: no such file", remedy)
        self.path = path
        self._session, self.metadata = open_network(path)
        if found := mismatch(self.metadata.contract, contract_for(character, kind), any_gait):
            problem = f"{path} does not fit {character.name}: {found.text}"
            raise UnusablePolicy(problem, remedy, found.field)
        if not self._reproduces_sample():
            raise OlafError(f"{path}: the network does not give its own sample output")

    def __call__(self, observation: Array) -> Array:
        return self._session.run(None, {"observation": observation})[0]

    def __deepcopy__(self, memo: object) -> "Policy":
        return self  # it never changes, and ONNX Runtime's session cannot be copied

    def _reproduces_sample(self) -> bool:
        expected = np.array([self.metadata.sample_output])
        try:
            action = self(np.array([self.metadata.sample_input], dtype=np.float32))
        except Exception:  # ONNX Runtime's errors share no narrower base
            return False
        return action.shape == expected.shape and np.allclose(action, expected, atol=1e-3)


def open_network(path: Path) -> tuple[onnxruntime.InferenceSession, Metadata]:
    """A policy file's network and metadata, checked against no character."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # its errors are reported below
    data = read_bytes(path, MAX_BYTES)
    try:
        session = onnxruntime.InferenceSession(data, options, ["CPUExecutionProvider"])
        stored = json.loads(session.get_modelmeta().custom_metadata_map[METADATA_KEY])
    except KeyError:
        problem = f"{path}: has no contract in its metadata"
        raise UnusablePolicy(problem, "make one with olaf train") from None
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise OlafError(f"{path}: not a readable policy: {str(error).splitlines()[0]}") from None
    return session, validate(stored, Metadata, str(path))


def load_policies(
    character: Character,
    folder: Path | None = None,
    kinds: Iterable[str] | None = None,
    left_out: Callable[[UnusablePolicy], object] = lambda _: None,
) -> dict[str, Policy]:
    """The policies of `kinds`; by default of the required skills, and of any other that has one.

    Such another policy may not fit, as after an edit of the gait. It then goes to `left_out`, and
    he runs as a character that never had it.
    """
    skills = skills_of(character)
    if folder and not any(policy_path(character, kind, folder).exists() for kind in skills):
        raise OlafError(f"{folder}: found no stand.onnx, walk.onnx or other policy there")
    policies = {}
    for kind in skills if kinds is None else kinds:
        path, needed = find_policy(character, kind, folder), kinds or skills[kind].required
        try:
            if needed or path.exists():
                policies[kind] = Policy(path, character, kind)
        except UnusablePolicy as error:
            if needed:
                raise
            left_out(error)
    return policies
