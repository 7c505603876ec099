"""Running notebooks with papermill: one at a time, or a plan's grid of them on dask."""

import sys

# jsonschema, under nbformat, would build this grammar of web addresses: over half of a worker's
# start, for a check that no notebook needs.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
