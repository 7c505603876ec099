"""The verdict on synthetic series, and the defects that test it. Nothing here imports torch."""
