"""Every number that tunes the native backend's Python side. None of them can change an answer."""

SLICE = 300_000  # placements between two checks of the time: a few milliseconds
PLACEMENTS_A_SECOND = 8e7  # of a sweep: close enough for a forecast. Estimates measure it instead
FIRST_TRY = 100_000  # placements: enough for an easy puzzle, which then pays for no planning
PLACEMENTS_PER_CELL = 20  # are added to that, and to each restart, as large boards need more

# Choosing an order
BAND_DEPTHS = (1, 2, 3, 4, 6, 8, 12)  # neighbouring depths give much the same tree
ROUNDS = ((6, 1_500), (3, 12_000))  # (orders kept, sample population): finer for the best few

# Counting
MERGE_BYTES = 64 * 2**20  # for each job, so that memory stays small on many cores
MERGE_DENSITY = 0.004  # boards a placement from which merging repays its sevenfold cost
INDIVISIBLE_DENSITY = 0.03  # from here merging gains more than a second core would

# Restarts
RESTART_PLACEMENTS = 30_000  # the shortest restart: about as long as building its tables takes
DIVE_COST = 4  # a restart's placement takes about as long as so many of a sweep's
SCOUTED_BOARDS = 16  # boards are remembered, to be given once, only while scouts are out
MANY_BOARDS = 1_000  # with more, a restart is likelier to find one than the exhaustive search
WITHIN_REACH_SECONDS = 120  # a shorter exhaustive search is left almost all of the time
SCOUT_SHARES = (0.8, 0.02, 0.4)  # of the work: with many boards, within reach, and otherwise

# Beam search
BEAM_BYTES = 96 * 2**20  # for each core; it holds some 40,000 partial boards of 256 cells
WIDEST_BEAM = 40_000  # several runs of this width do as well as one wider run in the same time
BEAM_GROWTH = 3  # each run is so much wider than the last, so that a good board comes early
BEAM_PENALTIES = (3.5, 5.0)  # the range of the price of a mismatch; results hardly vary within it
COMB_TEETH = (3, 4, 5)  # the last rows go column by column: about 0.8 of a seam better than rows
BEAM_SLICE_BYTES = 8_000_000  # of partial boards between checks of the time: some milliseconds
REDONE_SHARES = (0.1, 0.5)  # of the cells, in a run that starts from the best board

# Beams as scouts, with rewards in 16ths of a natural logarithm
REWARDED_TWINS = 6  # copies of the commonest kind: with fewer, these scouts are not worth it
REWARDED_CELLS = range(40, 2_501)  # a smaller board needs none, and a larger one gets too few runs
REWARDED_PLACEMENTS = 0.7  # for each of the other searches': about two thirds of the time
REWARDED_WIDTHS = (200, 3_000)  # of the first beam and of the widest
REWARDED_GROWTH = 1.02  # slow, since many runs teach more than a few wide ones
REWARD_STEP = 35  # for a kind that was left over; from 20 to 60 does much the same
REWARD_DECAY = 0.96
MOST_REWARD = 200  # more would overflow the kernel's bins
REWARDED_SLICE = 30_000  # placements between two checks of the time
