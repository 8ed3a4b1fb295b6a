"""The constants that intervals and tests rest on. docs/ablation.md shows what each factor earns.

Read them as `constants.NAME`, so that `benchmarks/coverage.py --ablate` can switch them off.
"""

# On the variance of one test set, for what else varies from sample to sample.
TRAINING_FACTOR = 1.5
FORWARD_FACTOR = 1.25
LEAVE_ONE_OUT_FACTOR = 2.25
PICKED_THRESHOLD_FACTOR = 2.0
# On the variance between folds: from many folds to few.
FOLD_FACTORS = (1.25, 2.0)
# What the variance that a score interval presumes is worth, beside the rows' degrees of freedom.
PRESUMED_DF = 10.0
# Partial AUC is presumed to vary as a share of so many times the rows that decide it.
PARTIAL_AUC_ROWS = 2.0
# A loss's upper bound reaches further than its lower by this over the degrees of freedom.
LOSS_SKEW = 5.0
# A sample understates the skewness of its values, so a mean allows for this multiple of it.
MEAN_SKEW = 1.5
# Ranks are bounded, so a difference in AUC has lighter tails than its few deciding rows suggest.
PAIRED_AUC_DF = 5.0

# Where one rule takes over from another.
# Past 99%, as with six segments or more, a count is too lopsided for a normal tail.
FAR_LEVEL = 0.991
# Kish's design effect, past which a few heavy rows make a table lopsided too.
UNEVEN_WEIGHTS = 1.1
# A smaller class shows too little of how a ratio, a loss or a calibration line varies.
SMALL_CLASS_ROWS = 9.5
# From this many rows a class, the variance that the jackknife loses is 1% of the width.
AMPLE_CLASS_ROWS = 50
# A class needs four rows to show how a difference varies. Weights make sizes fractional.
ROWS_TO_SHOW_A_GAP = 3.5
# A flawless ranking tells as much as one with a single pair out of order.
DF_OF_ONE_SWAP = 4
# What a single deciding row gives.
LEAST_DF = 2
# Of a mean. Past both, log-normal and Pareto values were covered less than 92% of the time.
IMPLIED_SKEW, SEEN_SKEW = 1.5, 0.25
