"""JupyterLab's settings for `make lab`."""

from pathlib import Path

here = Path(__file__).resolve().parent
c = get_config()  # noqa: F821

# The whole checkout is in reach, for the lessons link to the manual and to what they save.
c.ServerApp.root_dir = str(here.parents[1])
c.LabApp.default_url = "/lab/tree/notebooks/README.md"
# overrides.json shows Markdown as a page, and keeps the question about news from covering it.
c.LabApp.app_settings_dir = str(here)
