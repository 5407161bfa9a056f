"""config.json as a whole: the lab's settings and the Home Only rules."""

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace

from glyphlive.errors import BadInput
from glyphlive.lab import settings
from glyphlive.lab.files import Fields, Lab
from glyphlive.lab.recipes import read_recipes
from glyphlive.lab.settings import Settings
from glyphlive.lab.tasks import sort_again
from glyphlive.models.rules import HomeOnly


class Setup(Struct, frozen=True):
    settings: Settings
    home_only: HomeOnly


def read_setup(lab: Lab) -> Setup:
    return Setup(lab.settings(), lab.home_only())


def save_setup(lab: Lab, setup: Setup) -> int:
    """Sorts the tasks again if their domains could have changed, and returns how many moved."""
    with lab.vault.lock():
        before = read_setup(lab)
        judge = setup.settings.judge
        if (
            judge
            and judge != before.settings.judge
            and all(judge != it.id for it in read_recipes(lab).records)
        ):
            raise BadInput(f"The judge must be a recipe's id, and there is no recipe {judge}.")
        ours = msgspec.to_builtins(setup.settings) | msgspec.to_builtins(setup.home_only)
        lab.write_json(settings.FILE, (lab.vault.read_json(settings.FILE, Fields) or {}) | ours)
    same = (before.settings.domains, before.home_only) == (setup.settings.domains, setup.home_only)
    return 0 if same else sort_again(lab)


def mark_home_only(lab: Lab, added: HomeOnly) -> None:
    lists = zip(astuple(lab.home_only()), astuple(added), strict=True)
    joined = ([*dict.fromkeys(before + more)] for before, more in lists)
    save_setup(
        lab, Setup(lab.settings(), HomeOnly(**dict(zip(HomeOnly.__struct_fields__, joined, strict=True))))
    )


def switch_sentinels(lab: Lab, on: bool) -> None:
    with lab.vault.lock():
        save_setup(lab, Setup(replace(lab.settings(), sentinels=on), lab.home_only()))
