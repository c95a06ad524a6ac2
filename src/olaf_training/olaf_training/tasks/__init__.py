"""The training tasks: each folder here, and each entry point of the group `olaf.tasks`."""

from functools import cache

from olaf_core.additions import find_additions
from olaf_core.errors import OlafError, unknown_name
from olaf_training.tasks.task import Task

__all__ = ["Task", "installed_tasks", "task_named"]


@cache
def installed_tasks() -> dict[str, type[Task]]:
    """By the name of the skill that each one trains."""
    tasks = [entry.load() for entry in find_additions(__name__, "TASK", "olaf.tasks").values()]
    return {task.skill: task for task in tasks}


def task_named(skill: str) -> type[Task]:
    if skill not in installed_tasks():
        raise OlafError(unknown_name("skill", skill, installed_tasks()))
    return installed_tasks()[skill]
