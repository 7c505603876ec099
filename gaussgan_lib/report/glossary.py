"""What a report's metrics and words mean."""

METRICS = {
    "ks": "The largest gap between two cumulative distributions of values, averaged over channels",
    "kendall_mae": "The mean error in Kendall's rank correlation between pairs of channels",
    "acf_mae": "The mean error in autocorrelation, over lags of up to 24 steps",
    "violation_rate": "The share of steps that break a physical rule",
    "between_sd": "The SD of the sequences' means of {channel}",
    "within_sd": "The mean SD within a sequence of {channel}",
    "step_diff": "The mean change from one step to the next in {channel}",
    "S": "The Gaussian GAN's score, S1 + S2 + S3; near 0 for Gaussian codes",
    "S1": "The error in the codes' moments",
    "S2": "The correlation between the codes' dimensions",
    "S3": "The share of the codes' dimensions that fail a test of normality",
}
WORDS = {
    "floor": "The gap that fresh real data typically shows by chance. A metric's floor is what "
    "real data scores.",
    "adjusted p": "The chance of so large a gap in any test, if the samples were fresh real data.",
    "distance": "The typical gap of all summaries, over that of fresh real data. It ranks "
    "generators, but copies of the training data lie near too.",
    "usefulness": "How well a forecaster or classifier that learned from the samples does on "
    "held-out data.",
    "sequence": "One sample, or one window of the real data.",
    "held-out": "The part of the real data that the generator was not to see.",
    "gross": "A shift of one SD, a factor of two in spread, or anything as plain.",
    "level": "A sequence's mean.",
    "spread": "How far values lie from their mean.",
    "skew": "Whether values, or changes, reach farther up than down.",
    "tails": "How often values lie far from the others.",
    "cycles": "The part of a sequence that rises and falls with a given period.",
    "spectrum": "The strength of the cycles of every period.",
    "unpredictable": "What is left of a step after a linear forecast from the steps before it: "
    "its innovation.",
    "arrow of time": "Whatever tells a sequence from the same one run backwards.",
    "lead-lag": "Whether one channel's changes come a step before the other's.",
    "summaries": "The numbers, some forty a channel, by which each sequence is described.",
    "spells": "Days in a row that are dry, or in the highest or lowest quarter for their month.",
    "drift": "A slow change in the real data, which makes a fresh stretch of it differ too.",
}


def words_in(text: str) -> dict[str, str]:
    return {word: meaning for word, meaning in WORDS.items() if word in text}
