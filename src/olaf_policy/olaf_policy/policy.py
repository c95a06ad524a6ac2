"""A policy file, run with ONNX Runtime."""

import json
import shlex
from pathlib import Path

import numpy as np
import onnxruntime

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.documents import validate
from olaf_core.errors import OlafError
from olaf_core.files import read_bytes
from olaf_policy.contract import METADATA_KEY, Metadata, contract_for, mismatch
from olaf_policy.observation import KINDS, Kind

MAX_BYTES = 100_000_000


class UnusablePolicy(OlafError):
    """`field` is the field of the contract that does not fit, if that is the cause."""

    def __init__(self, problem: str, remedy: str, field: str | None = None) -> None:
        super().__init__(f"{problem}; {remedy}")
        self.problem, self.remedy, self.field = problem, remedy, field


class Policy:
    """A network that is known to fit its character. `any_gait` is for one about to be retrained."""

    def __init__(
        self, path: Path, character: Character, kind: Kind, any_gait: bool = False
    ) -> None:
        whose = f"--character {shlex.quote(str(character.folder))}"
        remedy = f"make one with: olaf train {kind} {whose}"
        if not (path.exists() or any(policy_path(character, k).exists() for k in KINDS)):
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


def policy_path(character: Character, kind: Kind, folder: Path | None = None) -> Path:
    """The file in `folder`, which by default is the character's own."""
    return (folder or character.folder / "policies") / f"{kind}.onnx"


def load_policies(
    character: Character, folder: Path | None = None, kinds: tuple[Kind, ...] = KINDS
) -> dict[Kind, Policy]:
    """Both policies. A `folder` with only one of them borrows the other from the character."""
    given = [kind for kind in KINDS if policy_path(character, kind, folder).exists()]
    if folder is not None and not given:
        raise OlafError(f"{folder}: found neither stand.onnx nor walk.onnx there")
    paths = {
        kind: policy_path(character, kind, folder if kind in given else None) for kind in kinds
    }
    return {kind: Policy(path, character, kind) for kind, path in paths.items()}
