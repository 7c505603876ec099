"""Widgets for the lessons. They read finished models and results, and never train."""
