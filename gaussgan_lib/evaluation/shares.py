"""How the tests share the 5% of false alarms (Bonferroni)."""

SHARES = {
    "basic": 0.08,
    "gross": 0.04,
    "named": 0.22,
    "ends": 0.12,
    "discriminant": 0.09,
    "strangeness": 0.06,
    "mix": 0.15,
    "arrow of time": 0.06,
    "nonlinearity": 0.06,
    "coupling": 0.06,
    "loose copies": 0.025,
    "leaks": 0.005,
    "twins": 0.01,  # half for copies, and half for repeats
    "plain": 0.02,  # half for far values, and half for dead channels
}
DATED = 0.3  # for the tests of a long synthetic record, which the others then make room for
