"""YAML documents, validated into typed sections with one clear message for a mistake."""

import re
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

import yaml
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from olaf_core.errors import OlafError, unknown_name
from olaf_core.files import read_text, replace_file

MAX_BYTES = 1_000_000
MAX_VALUES = 200_000  # counted with aliases expanded, which a small file can multiply
_MAX_DEPTH = 100


class Section(BaseModel):
    """A mapping with fixed keys, in any letter case. An unknown key lists the valid ones."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        folded = {}
        for key, value in data.items():
            name = str(key).strip().lower()
            if name not in cls.model_fields:
                raise ValueError(unknown_name("key", key, cls.model_fields))
            folded[name] = value  # merged keys come first, so a mapping's own win
        return folded

    @field_validator("*", mode="wrap")
    @classmethod
    def _numbers_are_numbers(cls, given: Any, parse: ValidatorFunctionWrapHandler) -> Any:
        _refuse_booleans(given, parsed := parse(given))
        return parsed


def _refuse_booleans(given: Any, parsed: Any) -> None:
    """Where a number is wanted, pydantic takes true for 1 and false for 0."""
    if isinstance(given, bool) and type(parsed) in (int, float):
        raise ValueError(f"expected a number, found {str(given).lower()}")
    if isinstance(given, dict) and isinstance(parsed, dict):
        given, parsed = list(given.values()), list(parsed.values())
    if isinstance(given, list) and isinstance(parsed, list | tuple):
        for pair in zip(given, parsed, strict=False):
            _refuse_booleans(*pair)


class Document(Section):
    """The top section of a stored file."""

    FORMAT: ClassVar[int] = 1
    format: int

    @model_validator(mode="before")
    @classmethod
    def _known_format(cls, data: Any) -> Any:
        # Checked before the keys, since a newer format explains any unknown ones.
        found = data.get("format", cls.FORMAT) if isinstance(data, dict) else cls.FORMAT
        if found is not None and str(found) != str(cls.FORMAT):
            raise ValueError(f"format {found} is not supported; this release reads {cls.FORMAT}")
        return data


class _TopKeys(Section):
    format: set[str]  # every document has this key, so it is the one that a message may ask for

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        return {"format": {str(key).strip().lower() for key in data}}


S = TypeVar("S", bound=Section)


class _Int(int):
    written: str


class _Float(float):
    written: str


def as_written(value: Any) -> Any:
    """The text of what YAML took for a number, such as the name 007 or the line 12:30."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return getattr(value, "written", str(value))
    return value


Text = Annotated[str, BeforeValidator(as_written)]


class _Loader(yaml.SafeLoader):
    """Safe YAML that refuses what the plain loader would silently misread."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value.lower() in seen:
                    problem = f"key '{key.value}' is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value.lower())
        return super().construct_mapping(node, deep)

    def construct_decimal(self, node: yaml.ScalarNode) -> int:
        # YAML 1.1 reads 010 as eight.
        digits = re.fullmatch(r"[-+]?\d+", node.value)
        number = _Int(node.value if digits else self.construct_yaml_int(node))
        number.written = node.value
        return number

    def construct_fraction(self, node: yaml.ScalarNode) -> float:
        number = _Float(self.construct_yaml_float(node))
        number.written = node.value
        return number

    def construct_truth(self, node: yaml.ScalarNode) -> bool | str:
        # As in YAML 1.2, yes, no, on and off are words. A key that wants a boolean takes them too.
        word: str = node.value
        return {"true": True, "false": False}.get(word.lower(), word)


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_decimal)
_Loader.add_constructor("tag:yaml.org,2002:float", _Loader.construct_fraction)
_Loader.add_constructor("tag:yaml.org,2002:bool", _Loader.construct_truth)


def read_document(path: Path, kind: type[S]) -> S:
    """Read and validate a YAML file."""
    return parse_document(read_yaml_text(path), kind, path)


def top_keys(path: Path) -> set[str]:
    """A YAML file's outermost keys, in lower case, which tell what kind of document it is."""
    return read_document(path, _TopKeys).format


def read_yaml_text(path: Path) -> str:
    """A YAML file's text, with plain spaces for those that come with pasting from a web page."""
    return read_text(path, MAX_BYTES).replace("\N{NO-BREAK SPACE}", " ")


def parse_document(text: str, kind: type[S], path: Path) -> S:
    """Validate YAML text; `path` names it in messages."""
    try:
        root = _compose(text)
        data = root and _Loader("").construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        hint = " (indent with spaces, not tabs)" if "'\\t'" in str(error.problem) else ""
        raise OlafError(f"{path}: {line}{error.problem}{hint}") from None
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise OlafError(f"{path}: not readable as YAML: {str(error).splitlines()[0]}") from None
    pending, count = [data], 0
    while pending:
        value = pending.pop()
        if isinstance(value, dict | list):
            count += len(value)
            pending.extend(value.values() if isinstance(value, dict) else value)
        if count > MAX_VALUES:
            raise OlafError(f"{path}: more than the limit of {MAX_VALUES} values")
    return validate(data, kind, str(path))


def _compose(text: str) -> yaml.Node | None:
    """With libyaml, which is ten times as quick, so that a file past a limit is soon refused."""
    try:
        depth = nodes = 0  # checked first, since libyaml's composer recurses in C
        for event in yaml.parse(text, yaml.CSafeLoader):
            nodes += isinstance(event, yaml.NodeEvent)
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > _MAX_DEPTH:
                raise ValueError(f"nested deeper than the limit of {_MAX_DEPTH}")
            if nodes > 2 * MAX_VALUES + 1:  # each value may have a key
                raise ValueError(f"more than the limit of {MAX_VALUES} values")
        return yaml.compose(text, yaml.CSafeLoader)
    except yaml.YAMLError:  # PyYAML's own parser explains more, and accepts `{walk:{turn: 1}}`
        return yaml.compose(text, yaml.SafeLoader)


def write_document(
    path: Path, document: Document, heading: str, keep_old: bool = True
) -> Path | None:
    """Store a document under a comment that says what it is, with `replace_file`."""
    comment = "".join(f"# {line}\n" for line in heading.splitlines())
    data = document.model_dump(mode="json")
    flat = not any(isinstance(value, dict | list) for value in data.values())
    body = yaml.safe_dump(data, sort_keys=False, default_flow_style=False if flat else None)
    return replace_file(path, (comment + body).encode(), keep_old=keep_old)


def validate(data: object, kind: type[S], source: str) -> S:
    """Check parsed data against `kind`; `source` names its origin in the message."""
    if not isinstance(data, dict):
        raise OlafError(f"{source}: expected the keys {', '.join(kind.model_fields)}")
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        raise OlafError(f"{source}: {_explain(error.errors()[0])}") from None


def _explain(problem: Mapping[str, Any]) -> str:
    place = ".".join(str(part) for part in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ")
    found = problem["input"]
    if problem["type"] == "missing":
        message = "is missing"
    elif found is None and problem["type"] != "value_error":
        message = f"is empty ({message[0].lower()}{message[1:]})"
    elif problem["type"] in ("tuple_type", "list_type"):
        message = f"must be a list, found {repr(found)[:60]}"
    elif problem["type"] == "too_long":
        message = f"has {len(found)} entries, and the limit is {problem['ctx']['max_length']}"
    elif problem["type"] != "value_error" and not isinstance(found, dict):
        message += f", found {repr(found)[:60]}"
    # Inside braces or brackets, YAML splits 1,5 into two entries.
    split = bool(re.match(r"unknown key '\d+'", message))
    if problem["type"] == "too_long" and len(found) <= 2 * problem["ctx"]["max_length"]:
        split = any(isinstance(a, int) and isinstance(b, int) for a, b in pairwise(found))
    if split or (isinstance(found, str) and re.fullmatch(r"-?\d+,\d+", found)):
        message += " (write decimals with a point, not a comma)"
    return f"{place}: {message}" if place else message
