"""Reading, downloading, simulating and splitting series."""
