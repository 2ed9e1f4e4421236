"""An option is a dataclass field. The CLI, `--params`, Nextflow and Galaxy all derive from it."""

import functools
import math
import types
import typing
from collections.abc import Mapping
from dataclasses import MISSING, Field, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal, Self

from methquant.core.errors import OptionError, format_items

Role = Literal["value", "input", "output", "directory"]


@dataclass(frozen=True)
class Option:
    """What is known of one option. The fields from `name` on are read off its declaration."""

    label: str
    help: str
    role: Role = "value"
    section: str | None = None  # None: shown up front. Else the form's collapsed section.
    low: float | None = None
    high: float | None = None
    formats: tuple[str, ...] = ()  # Galaxy datatypes.
    words: tuple[str, ...] = ()  # What an input takes in place of a path, such as "none".
    file_name: str | None = None  # An output's usual name.
    name: str = ""
    kind: type = str  # bool, int, float, str or Path.
    choices: tuple[str, ...] = ()
    multiple: bool = False
    required: bool = False
    default: Any = None

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")


def declare_option(
    default: Any,
    label: str,
    help: str,
    *,
    section: str | None = None,
    low: float | None = None,
    high: float | None = None,
) -> Any:
    """A value; a default of `...` makes it required. `label` is in a biologist's words."""
    return _make_field(default, Option(label, help, section=section, low=low, high=high))


def declare_input_file(
    default: Any,
    label: str,
    help: str,
    *,
    formats: tuple[str, ...],
    section: str | None = None,
    words: tuple[str, ...] = (),
) -> Any:
    return _make_field(default, Option(label, help, "input", section, formats=formats, words=words))


def declare_output_file(default: Any, label: str, help: str, *, file_name: str) -> Any:
    return _make_field(default, Option(label, help, "output", file_name=file_name))


def declare_output_directory(default: Any, label: str, help: str, *, file_name: str) -> Any:
    return _make_field(default, Option(label, help, "directory", file_name=file_name))


def _make_field(default: Any, declared: Option) -> Any:
    return field(default=MISSING if default is ... else default, metadata={"option": declared})


def get_options(settings: type[Settings]) -> dict[str, Option]:
    """Return each option of a class by name, with those of its nested groups."""
    return _read_options(typing.cast(type, settings))


@functools.cache
def _get_groups(settings: Any) -> dict[str, type[Settings]]:
    """Return the fields of `settings` that are nested sets of options."""
    hints = typing.get_type_hints(settings)
    return {f.name: hints[f.name] for f in fields(settings) if "option" not in f.metadata}


@functools.cache
def _read_options(settings: Any) -> dict[str, Option]:
    hints, groups = typing.get_type_hints(settings), _get_groups(settings)
    options: dict[str, Option] = {}
    for declared in fields(settings):
        if declared.name in groups:
            added = get_options(groups[declared.name])
        else:
            added = {declared.name: _read_option(declared, hints[declared.name])}
        for name, option in added.items():
            if options.setdefault(name, option) != option:
                raise TypeError(f"{settings.__name__} has two different declarations of {name!r}")
    return options


def _read_option(declared: Field[Any], hint: Any) -> Option:
    multiple = typing.get_origin(hint) is tuple
    if multiple or typing.get_origin(hint) in (types.UnionType, typing.Union):
        hint = typing.get_args(hint)[0]
    choices = typing.get_args(hint)
    required = declared.default is MISSING
    option: Option = declared.metadata["option"]
    return replace(
        option,
        name=declared.name,
        kind=str if choices else hint,
        choices=choices,
        multiple=multiple,
        required=required,
        default=None if required else declared.default,
    )


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A set of options, validated on construction.

    Annotate an option as `bool` (default False), `int`, `float`, `str`, `Path` or a `Literal` of
    strings; as `X | None` to leave it unset; or as `tuple[X, ...]` to let it repeat.

    Sets combine by composition: a field whose type is another `Settings` class is a group, whose
    options become this class's too. Groups that declare the same option get the same value.
    """

    def __post_init__(self) -> None:
        for declared in fields(self):
            if "option" in declared.metadata:
                option = get_options(type(self))[declared.name]
                value = _validate_value(option, getattr(self, declared.name))
                object.__setattr__(self, declared.name, value)

    @classmethod
    def from_values(cls, **values: Any) -> Self:
        """Build this set and its groups from option values by name."""
        if unknown := values.keys() - get_options(cls).keys():
            raise TypeError(f"{cls.__name__} has no option {format_items(sorted(unknown))}")
        arguments = {f.name: values[f.name] for f in fields(cls) if f.name in values}
        for name, group in _get_groups(typing.cast(type, cls)).items():
            shared = values.keys() & get_options(group).keys()
            arguments[name] = group.from_values(**{key: values[key] for key in shared})
        return cls(**arguments)

    @classmethod
    def from_settings(cls, other: Settings, **overrides: Any) -> Self:
        """Build this set from the options that it shares with `other`, then `overrides`."""
        shared = {k: v for k, v in other.get_values().items() if k in get_options(cls)}
        return cls.from_values(**shared | overrides)

    def get_values(self) -> dict[str, Any]:
        """Return the value of every option by name, with those of the nested groups."""
        values: dict[str, Any] = {}
        for declared in fields(self):
            value = getattr(self, declared.name)
            values |= value.get_values() if isinstance(value, Settings) else {declared.name: value}
        return values

    def get_parameters(self, *roles: Role) -> dict[str, Any]:
        """Return the options with these roles (by default, all but files), for JSON or YAML."""
        options = get_options(type(self))
        return {
            name: _serialize_value(value)
            for name, value in self.get_values().items()
            if options[name].role in (roles or ("value",))
        }

    def get_paths(self, *roles: Role) -> Mapping[str, tuple[Path, ...]]:
        """Return the paths given for the options with these roles."""
        paths, values = {}, self.get_values()
        for name, declared in get_options(type(self)).items():
            if declared.role in roles and (value := values[name]):
                given = value if declared.multiple else (value,)
                paths[name] = tuple(path for path in given if str(path) not in declared.words)
        return paths


def _serialize_value(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_serialize_value(item) for item in value]
    return str(value) if isinstance(value, Path) else value


def _validate_value(declared: Option, value: Any) -> Any:
    if declared.multiple:
        values = [value] if isinstance(value, str | Path) else value
        return tuple(_validate_value(replace(declared, multiple=False), item) for item in values)
    if value is None:
        return None
    if declared.kind is Path:
        return Path(value)
    problem = None
    if declared.choices and value not in declared.choices:
        problem = f"one of {format_items(declared.choices, 20)}"
    elif declared.kind is float and not math.isfinite(value):
        problem = "a number"
    elif declared.low is not None and value < declared.low:
        problem = f"at least {declared.low}"
    elif declared.high is not None and value > declared.high:
        problem = f"at most {declared.high}"
    if problem:
        raise OptionError(f"`{declared.name}` must be {problem}, not {value!r}")
    return value
