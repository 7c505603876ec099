"""Running notebooks with papermill: a plan's grid of them on dask, or the lessons in order."""
