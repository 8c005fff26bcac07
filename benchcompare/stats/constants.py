"""Every tuning constant of the verdicts, with its reason. docs/method.md has the measured rates.

Sizes are logarithms of ratios, so 0.001 is a tenth of a percent.
"""

import math

# --- Verdicts ---

# The chance that an unchanged suite gets any false regression. Real noise gives a few more.
FALSE_ALARM_BUDGET = 0.02
# A kernel is unchanged if it is 90% sure to have moved by less than 1.8 thresholds. Demanding one
# threshold would leave a large part of an ordinary suite inconclusive.
UNCHANGED_TAIL = 0.1
UNCHANGED_THRESHOLDS = 1.8
# A slowdown this large stops the gate even where noise could explain it.
LARGE_CHANGE = math.log(1.2)
# A geomean has an interval only if this much of its weight was measured more than once.
REPEATED_WEIGHT = 0.9

# --- Noise ---

# Closer agreement between runs than this is the clock's tick, and not precision.
NOISE_FLOOR = 0.001
# The suite's noise counts as at most this many degrees of freedom of a kernel's own, since even
# kernels that look alike over a few runs may differ.
MAX_PRIOR_DF = 4.0
# A run this many standard deviations above its side's median is a spike.
SPIKE_SDS = 4.0
# Spikes in this much more of one side's runs than of the other's may be the change itself.
RECURRING_SHARE = 0.25
# From this many runs a side, a noisy kernel may be judged by the faster half of them. With fewer,
# one slow spell too often covers a whole side.
SLOW_SPELL_RUNS = 10

# --- One run against many ---

# Fewer runs than this show too little of a kernel's spikes to predict the next.
MIN_REFERENCE_RUNS = 5
# Older runs say little about today's noise.
MAX_REFERENCE_RUNS = 60
# A kernel's level in a history is the median of this many runs, so three strays do not move it.
LEVEL_RUNS = 7
# A kernel's runs can agree closely by luck, so this share of the suite's noise is added to its own.
SUITE_NOISE_SHARE = 0.75
# The chance that ordinary noise, spikes aside, takes one run past its prediction limit.
PREDICTION_TAIL = 0.002
# The next spike is allowed to be this many times the largest so far, because tails are heavy.
SPIKE_HEADROOM = 2.0
# A past run is bad if its kernels strayed this many times as far as in the median run.
BAD_RUN_RATIO = 2.0
# This share of past runs may be left out as bad, and as many of the rest may exceed the limits.
BAD_RUN_SHARE = 0.1
# Kernels may share their spikes with this part of the suite, those nearest in duration.
NEIGHBOUR_SHARE = 0.1

# --- Reruns ---

# With fewer runs a side, spikes in a row can pass for a regression.
CONFIRMING_RUNS = 4
# `measure` looks after every round, and reruns the kernels that look slow. Both give noise extra
# chances, so a look never gets more than this budget.
LOOK_BUDGET = FALSE_ALARM_BUDGET / 2
# Early looks make most false alarms, so the budget grows with the square of the rounds up to here.
MATURE_ROUNDS = 15
# A shift by this share of the threshold can tip a verdict, so it is worth measuring again.
NEAR_THRESHOLD = 0.45
# A kernel is settled as unchanged once it is this many standard errors below the threshold.
SETTLED_ERRORS = 2.0
# A change of this many standard errors is usually enough for a verdict in a whole suite.
DECISIVE_ERRORS = 4.0
# Advice to run more than this many times would not be followed.
MOST_RUNS_ADVISED = 30
