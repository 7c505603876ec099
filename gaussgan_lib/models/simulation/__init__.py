"""What the generators of dated series share: the calendar, base variables and `simulate`."""
