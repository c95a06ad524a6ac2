"""The skills: each folder here, and each entry point of the group `olaf.skills`."""

from collections.abc import Collection
from functools import cache

from olaf_core.additions import find_additions
from olaf_core.character import Character
from olaf_core.errors import OlafError, unknown_name
from olaf_policy.skills.skill import Situation, Skill

__all__ = [
    "HUB",
    "Situation",
    "Skill",
    "installed_skills",
    "runnable_skills",
    "skill_named",
    "skills_of",
    "travelling_skill",
]

HUB = "stand"  # the skill that he starts in, and through which the others switch


@cache
def installed_skills() -> dict[str, type[Skill]]:
    """The hub first, and skills that interrupt last. Of two that are asked for, the later wins."""
    skills = [entry.load() for entry in find_additions(__name__, "SKILL", "olaf.skills").values()]
    skills.sort(key=lambda skill: (skill.name != HUB, skill.interrupts))
    return {skill.name: skill for skill in skills}


def skills_of(character: Character) -> dict[str, type[Skill]]:
    """Those of `installed_skills` that suit the character."""
    return {name: skill for name, skill in installed_skills().items() if skill.suits(character)}


def travelling_skill(character: Character) -> type[Skill]:
    """The one in which he follows a velocity command: `walk`, or `skate` on wheels."""
    return next(skill for skill in skills_of(character).values() if skill.required and skill.steps)


def runnable_skills(
    character: Character, trained: Collection[str], interrupts: bool = True
) -> list[str]:
    """His required skills, and the others for which there is a policy among `trained`."""
    return [
        name
        for name, skill in skills_of(character).items()
        if skill.required
        or (
            (skill.borrows or name) in trained
            and skill.replaced_by not in trained
            and (interrupts or not skill.interrupts)
        )
    ]


def skill_named(name: str) -> type[Skill]:
    if name not in installed_skills():
        raise OlafError(unknown_name("skill", name, installed_skills()))
    return installed_skills()[name]
