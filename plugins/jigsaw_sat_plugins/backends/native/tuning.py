"""Every number that tunes the Python side of the native backend.

They change how soon a board is found, and so which one, but never a count or a verdict. Each
comment gives the unit, and the reason or measurement behind the value. A value with neither was
chosen by trial, and no measurement of it was kept. Work is counted in placements of the plain
batched search.
"""

SLICE = 300_000  # placements between two checks of the time: a few milliseconds
PLACEMENTS_A_SECOND = 8e7  # close enough for a forecast. `estimate` measures the speed instead
# The rough time of a placement by each method, with the plain batched search's as 1.
COSTS = {
    "depth_first": 4,
    "batched": 1,
    "line_lookahead": 1.5,
    "pair_tables": 0.27,
    "simd_lanes": 0.14,
}
FIRST_TRY = 100_000  # placements: enough for an easy puzzle, which then pays for no planning
PLACEMENTS_PER_CELL = 20  # are added to that, and to each restart, as large boards need more

# Choosing an order. A population is the number of partial boards that a sample keeps at each step.
SAMPLED_ORDERS = 24  # at most so many of the orders that the model ranks best are sampled
SMALL_BOARD = 64  # cells: without clues, the model ranks its orders badly, so all are sampled
MODEL_ERROR = 30  # an order is sampled unless the model gives it a tree so many times the least
FIRST_POPULATION = 200  # small, since dozens of orders are sampled with it
ROUNDS = ((6, 1_500), (3, 12_000))  # (orders kept, population) in each round of successive halving
ROUND_PAYOFF = 20  # a round is held only if the search would take so many times its placements
ROUND_PLACEMENTS = 1_000_000  # at most, for one order in a round, so that large boards plan quickly
CUBE_POPULATION = 2_000  # for the order of a split search, which is given, so one sample serves
FIRST_PLANNING_SECONDS = 0.01  # each later plan gets twice as long as the last
LONGEST_PLANNING_SECONDS = 0.4  # of one plan before the search begins. Restarts go on from there
PLANNING_SHARE = 0.15  # of the time that the search is forecast to take: the most for one plan
ABUNDANT_BOARDS = 1e9  # with more boards, even a puzzle with clues gets only one short plan
HOPELESS = 1e16  # placements: a better order would not bring such a search within reach
MODEL_STEPS_A_SECOND = 6e7  # rough. It turns a plan's seconds into work, so that plans repeat
GREEDY_SHARE = 0.3  # of a plan's time goes to greedy starts, and the rest to simulated annealing
ANNEALED = (12, 4, 2)  # orders kept for each round of annealing
ANNEALING_TEMPERATURE = 0.015  # at first, a tree that is larger by this share is often accepted

# Estimating
TIMING_SECONDS = 0.25  # of real search, to measure the time of a placement
MERGE_TIMING_SECONDS = 2.0  # for a count that merges, which often ends in that time
ESTIMATE_SIZE = 4_000_000  # a sample's population times its cells or kinds: bounds time and memory
LEAST_ESTIMATE_POPULATION = 1_000  # on a large board, where a smaller sample would die out
REFERENCE_SAMPLE_SECONDS = 0.1  # of random paths go into one sample of the Python reference

# Look-ahead
LOOKAHEAD_ORDERS = 6  # greedy orders that compete for one look-ahead
LOOKAHEAD_WIDTHS = (100_000, 600_000)  # partial boards in a step: at first, and at most
LOOKAHEAD_BYTES = 2**24  # at most, in the kernel's answer, which has a byte for each cell and tile
LOOKAHEAD_COUNT_SECONDS = 1.0  # a count that is forecast to take longer looks ahead first
LOOKAHEAD_COUNT_PASSES = 4  # it does so this many times, each with other random orders
LOOKAHEAD_GAIN = 0.995  # of the candidates: a look-ahead that leaves more has gained nothing
LOOKAHEAD_PATIENCE = 4  # restarts without a gain, times its length, before a restart skips it

# Counting. A density is the boards for each placement of the search.
MERGE_BYTES = 64 * 2**20  # for each job, so that memory stays small on many cores
MERGE_PLACEMENTS = 1e7  # a shorter count takes about a tenth of a second, and never merges
MERGE_DENSITY = 0.006  # from here, merging repays the cost of hashing each partial board
VECTOR_MERGE_DENSITY = 0.012  # likewise against SIMD lanes or pair tables, which are far faster
INDIVISIBLE_DENSITY = 0.03  # from here, merging gains more than a second core would
MOST_SHARE_DONE = 0.99  # of a count, as reported before it ends, since its size is an estimate

# Restarts
RESTART_PLACEMENTS = 30_000  # the shortest restart: about as long as building its tables takes
REMEMBERED_BOARDS = 16  # restarts end after so many, so that later boards need not be remembered
MANY_BOARDS = 1_000  # with more, a restart is likelier to find one than the complete search
SHORT_SEARCH_SECONDS = 120  # a shorter complete search is left almost all of the time
RESTART_SHARES = (0.8, 0.02, 0.4)  # of the work: with many boards, a short search, and otherwise
PLANNED_PLACEMENTS = 1_500_000  # the shortest restart that plans its own order
PLANNED_SHARE = 0.5  # of the work goes to such restarts and their plans, where the board has clues
TAKEOVER = 3  # a restart becomes the complete search if it forecasts so many times less work
TAKEOVER_POPULATIONS = (500, 5_000)  # of the two samples that must both forecast that
REFINED_EVERY = 3  # plans: so often, one starts from the complete search's order

# Beam search. A width is the number of partial boards that a beam keeps at each step.
BEAM_BYTES = 192 * 2**20  # for each core; it holds some 150,000 partial boards of 100 cells
WIDEST_BEAM = 40_000  # of a fresh run. Further time is better spent on reworking
BEAM_GROWTH = 3  # each run is so many times as wide as the last, so that a good board comes early
BEAM_PENALTIES = (3.5, 5.0)  # the range of a mismatch's cost, in natural logs: results hardly vary
COMB_TEETH = (3, 4, 5)  # last rows that go column by column: about 0.8 of a seam better than rows
BEAM_SLICE_BYTES = 8_000_000  # of partial boards between checks of the time: some milliseconds
BEAM_OVERHEAD_BYTES = 200  # are added to each of those, for the work that is not copying
BEAM_WAIT_SECONDS = 0.02  # between the main thread's checks of the time
ELITE = 4  # boards that are kept for reworking; so many runs of full width come before any
ELITE_ODDS = 0.4  # of being chosen for reworking, for each mismatch more than the best board has
ELITE_MOST_GAP = 9  # mismatches: further ones don't lower those odds, which so never reach 0
ELITE_SLACK = 3  # mismatches: a fresh run must have fewer than so many more than the best board
REWORK_SHARE = 0.75  # of the later runs
REWORK_EFFORT = 1.5  # the placements of a rework, over those of a fresh run
REWORK_NOISE = (0.8, 1)  # the range of a random factor on each order's merit, so near ties vary
REDONE_SHARES = (0.22, 0.6)  # of the cells, in a rework: fewer were already done as well as can be

# Large neighbourhood search (LNS). These were fitted to text art.
# Penalties, rewards, the temperature and delays are in natural logarithms.
LNS_TWINS = 6  # copies of the commonest kind: with fewer, backtracking does better
LNS_CELLS = range(40, 2_501)  # a smaller board needs no LNS, and a larger one gets too few rounds
LNS_SHARE = 0.85  # of the work, until a board is found
LATER_LNS_SHARE = 0.3  # and then: there may be no other, which only a complete search can show
LNS_BOARDS = 3  # after so many, the boards are being listed, and LNS ends
LNS_COST = 45  # the rough time of one of its placements, as in COSTS
LNS_WIDTHS = (12, 30, 60)  # partial boards in a round: no one width suits all pictures
LNS_TEMPERATURE = 5.0  # the mean slack in accepting a board: about one more gap
GAP_PENALTY = 6.0  # for each empty cell: from 4 to 8 does much the same
REWARD_STEP = 0.15  # each round, for a kind that is left over; from 1 on, the search only churns
REWARD_DECAY = 0.997  # the factor on each reward in each round
KEPT_SHARES = (0.02, 0.5)  # of the cells; a misplaced figure moves only if much is cleared
MOST_CLEARED = 400  # cells: on a larger board, the shares are of so many
NEARBY_POWER = 3  # of a random factor on the area cleared from a full board, to favour small ones
CLEARED_REACHES = (1, 2, 3)  # cells from the centre of a cleared square to its edge
AT_GAP_SHARE = 0.3  # of the squares after the first are centred on a gap
DELAY_PER_STEP = 0.014  # for each cell of distance from a corner: small, so it only breaks ties
