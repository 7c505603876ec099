"""What a lesson says about its own run: its data, its results, and whether its conclusions hold."""

import os
from pathlib import Path
from urllib.parse import quote

from IPython.display import Markdown, display

from .data.benchmark import Benchmark
from .data.split import Split
from .experiments.folders import project_folder
from .models.registry import resolve_profile

# The conclusions were tried on these, so on these a false one is the lesson's fault.
COURSE_DATA = {"plymouth", "simulated", "motionsense Jogging", "simulated Jogging", "sines"}
COURSE_PROFILE = "laptop"


class Lesson:
    """The voice of a notebook. As a cell's last value, it says which data the notebook is on.

    Args:
        data: The splits that the lesson uses.
        profile: That of the models which it trains.
    """

    def __init__(self, *data: Split, profile: str | None = None) -> None:
        self.data, self.profile = data, resolve_profile(profile)
        self.false: list[str] = []

    def say(self, text: str) -> None:
        """Show Markdown that was computed from the run."""
        display(Markdown(text))

    def conclude(self, holds: object, text: str, *, trained: bool = False) -> None:
        """Show `text` if it `holds`. If not, say so, and let `check` fail.

        Nothing fails on a reader's own data.

        Args:
            trained: It is about a trained model, and binds only at the laptop profile.
        """
        if holds:
            self.say(text)
            return
        if others := [data.source for data in self.data if _name(data) not in COURSE_DATA]:
            why = f"The lesson was written for other data than {_code(others[0])}."
        elif trained and self.profile != COURSE_PROFILE:
            why = f"It was written for the `{COURSE_PROFILE}` profile, not `{self.profile}`."
        else:
            why = "Trust the outputs over the words."
            self.false.append(text)
        self.say(
            f"> **This run does not bear out what the lesson expects.** {why}\n>\n> ~~{text}~~"
        )

    def saved(self, what: str, path: Path) -> None:
        """Say where a file or folder was written, with a link if JupyterLab can follow it."""
        if not path.is_relative_to(project_folder()):
            self.say(f"{what}: {_code(path)}")
            return
        link = quote(Path(os.path.relpath(path)).as_posix())
        self.say(f"{what}: {_code(path.relative_to(project_folder()))} ([open]({link}))")

    def check(self) -> None:
        """Fail if a conclusion was false. It is the last cell, so the reader loses nothing."""
        if self.false:
            raise AssertionError(f"False in this run: {' | '.join(self.false)}")

    def __repr__(self) -> str:
        sentences = [_about(data) for data in self.data]
        if self.profile == "smoke":
            sentences.append("At the `smoke` profile, models are all but untrained.")
        return "\n\n".join(sentences)

    _repr_markdown_ = __repr__


def _about(data: Split) -> str:
    if not data.source.startswith("simulated"):
        return f"This run is on **real data**, {_code(data)}."
    if isinstance(data, Benchmark):
        return f"This run is on **simulated data**, {_code(data)}, as the benchmark prescribes."
    real = "motionsense" if "activity" in data.train.attrs else "plymouth"
    return (
        f"This run is on **simulated data**, {_code(data)}. It stands in wherever the text says "
        f'"real". For the real thing, run `!gaussgan download {real}` in a cell, and start again.'
    )


def _name(data: Split) -> str:
    return data.train.attrs.get("location", data.source)


def _code(text: object) -> str:
    """A file's name is the user's, and must not be read as Markdown."""
    return "`" + " ".join(str(text).replace("`", "'").split()) + "`"
