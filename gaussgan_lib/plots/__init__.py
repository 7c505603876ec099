"""Figures of finished results. Each function returns what it drew on."""
