"""Every number that tunes the native backend's Python side.

They change how soon a board is found, and so which one, but never a count or a verdict.
"""

SLICE = 300_000  # placements of a sweep between two checks of the time: a few milliseconds
PLACEMENTS_A_SECOND = 8e7  # of a sweep: close enough for a forecast. Estimates measure it instead
# The time of a placement by each method, with a plain sweep's as 1.
COSTS = {"dive": 4, "sweep": 1, "lines": 1.5, "dominoes": 0.27, "lanes": 0.14}
FIRST_TRY = 100_000  # placements: enough for an easy puzzle, which then pays for no planning
PLACEMENTS_PER_CELL = 20  # are added to that, and to each restart, as large boards need more

# Choosing an order
SAMPLED_ORDERS = 24  # the orders that the model likes best are sampled
SMALL_BOARD = 64  # cells: without clues, the model ranks its orders badly, so all are sampled
MODEL_ERROR = 30  # an order is sampled unless the model gives it a tree so many times the least
FIRST_PLANNING_SECONDS = 0.01  # each later plan gets twice as long as the last
LONGEST_PLANNING_SECONDS = 0.4  # of one plan before the search begins. Scouts go on from there
PLANNING_SHARE = 0.15  # a plan takes at most so much of the search that is forecast
ABUNDANT_BOARDS = 1e9  # with more, even a board with clues gets one short plan
HOPELESS = 1e16  # placements: a better order would not bring such a search within reach
MODEL_STEPS_A_SECOND = 6e7
GREEDY_SHARE = 0.3  # of a plan's time goes to greedy starts, and the rest to annealing
ANNEALED = (12, 4, 2)  # the orders that are kept for each round of annealing
HEAT = 0.015  # at first, annealing often accepts a tree that is larger by this share
ROUNDS = ((6, 1_500), (3, 12_000))  # (orders kept, sample population): finer for the best few

# Narrowing
NARROWING_ORDERS = 6  # greedy orders that compete for one round
NARROWING_WIDTHS = (100_000, 600_000)  # partial boards in a step: at first, and at most
NARROWED_ENTRIES = 2**24  # cells times tiles: the kernel's answer takes a byte for each
NARROWED_COUNT_SECONDS = 1.0  # a count that is forecast to take longer narrows first

# Counting
MERGE_BYTES = 64 * 2**20  # for each job, so that memory stays small on many cores
MERGE_DENSITY = 0.006  # boards a placement from which merging repays the cost of hashing each
VECTOR_MERGE_DENSITY = 0.012  # likewise against lanes or dominoes, which are far faster
INDIVISIBLE_DENSITY = 0.03  # from here merging gains more than a second core would

# Restarts
RESTART_PLACEMENTS = 30_000  # the shortest restart: about as long as building its tables takes
SCOUTED_BOARDS = 16  # boards are remembered, to be given once, only while scouts are out
MANY_BOARDS = 1_000  # with more, a restart is likelier to find one than the exhaustive search
SHORT_SEARCH_SECONDS = 120  # a shorter exhaustive search is left almost all of the time
PLANNED_SCOUT = 1_500_000  # placements of the shortest scout that plans its own order
PLANNED_SHARE = 0.5  # of the work goes to such scouts and their plans, where the board has clues
TAKEOVER = 3  # a scout becomes the main search if it forecasts so many times less work
TAKEOVER_POPULATIONS = (500, 5_000)  # partial boards in the samples that must both forecast that
REFINED_EVERY = 3  # plans: so often, one starts from the complete search's order
LOOKAHEAD_GAIN = 0.995  # of the candidates: a look-ahead that leaves more has gained nothing
LOOKAHEAD_PATIENCE = 4  # restarts without a gain, times its length, before a restart skips it
SCOUT_SHARES = (0.8, 0.02, 0.4)  # of the work: with many boards, within reach, and otherwise

# Beam search
BEAM_BYTES = 192 * 2**20  # for each core; it holds some 150,000 partial boards of 100 cells
WIDEST_BEAM = 40_000  # of a fresh run. Further time is better spent on reworking
BEAM_GROWTH = 3  # each run is so much wider than the last, so that a good board comes early
BEAM_PENALTIES = (3.5, 5.0)  # the range of the price of a mismatch; results hardly vary within it
COMB_TEETH = (3, 4, 5)  # the last rows go column by column: about 0.8 of a seam better than rows
BEAM_SLICE_BYTES = 8_000_000  # of partial boards between checks of the time: some milliseconds
ELITE = 4  # boards that are kept for reworking; so many runs of full width come before any
ELITE_ODDS = 0.4  # of being chosen for reworking, for each mismatch more than the best board has
ELITE_SLACK = 3  # a fresh run must have fewer than so many more
REWORK_SHARE = 0.75  # of the later runs
REWORK_EFFORT = 1.5  # the placements of a rework, over those of a fresh run
REDONE_SHARES = (0.22, 0.6)  # of the cells, in a rework: a smaller part was done as well as can be

# Mending. Scores and rewards are natural logarithms. These were fitted to text art.
MENDED_TWINS = 6  # copies of the commonest kind: with fewer, backtracking does better
MENDED_CELLS = range(40, 2_501)  # a smaller board needs none, and a larger one gets too few rounds
MENDING_SHARE = 0.85  # of the work, until a board is found
LATER_MENDING_SHARE = 0.3  # and then: there may be no other, which only a full search can show
MENDED_BOARDS = 3  # after so many, the boards are being listed
MENDING_COST = 45  # a placement of it takes about as long as so many of a sweep's
MENDING_WIDTHS = (12, 30, 60)  # partial boards in a round: no one width suits all pictures
GAP_PENALTY = 6.0  # from 4 to 8 does much the same
REWARD_STEP = 0.15  # each round, for a kind that is left over; from 1 on, the search only churns
REWARD_DECAY = 0.997
MENDING_TEMPERATURE = 5.0  # the mean slack in accepting a board: about one more gap
KEPT_SHARES = (0.02, 0.5)  # of the cells; a misplaced figure moves only if much is cleared
MOST_CLEARED = 400  # on a larger board, the shares are of so many cells
CLEARED_REACHES = (1, 2, 3)  # a cleared square reaches so far from its centre
AT_GAP_SHARE = 0.3  # of the squares
DELAY_PER_STEP = 0.014  # small, so that it only breaks ties
