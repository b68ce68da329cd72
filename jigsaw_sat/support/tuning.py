"""Every number that tunes the core, each with its reason.

Those of the exact search change only its speed. Those of the assembler decide what is joined and
sure, and the short times for guesses and hints decide which of them are made.

The limits that users are promised are in `limits.py`. The native backend has a table of its own.
"""

# The strategy
TRIAL_SECONDS = 0.15  # the leader's time alone: about what it costs to start a worker
TRIAL_SECONDS_PER_TILE = 5e-6  # a large board needs longer just to build its tables
TRIALS_TO_FORECAST = 5  # the trial is this many times longer for a leader with no forecast yet
FORECAST_SLACK = 3  # forecasts are sampled, and may be short by this factor
SHORT_SECONDS = 1.0  # a search shorter than this is not worth starting workers for
WITHIN_REACH_SECONDS = 300.0  # up to here the leader gets all cores; past it, others may do better
UNCONTESTED_SECONDS = 25.0  # past here, a board is worth a short race: SAT may have it in seconds
FINDING_SHARE = 0.08  # the length of that race, as a share of the forecast: 2 s or more
CONTEST_SHARE = 0.02  # a long count is raced for this share of its forecast, which is little lost
LONGEST_CONTEST_SECONDS = 600.0  # a rival that is not ahead by now will not catch up
IN_PROCESS_BYTES = 64 * 2**20  # a larger backend is slow to stop, so it gets a process to kill

# Races
TURN_SECONDS = 0.25  # with more backends than cores: long enough to warm a cache
OBJECTION_SECONDS = 1.0  # "no board" can't be verified, so the others get this long to show one

# Split searches (cube and conquer)
SECONDS_PER_CUBE = 0.1  # a cube costs about a millisecond to send and to record
FEWEST_CUBES_PER_WORKER = 32  # so that no worker is idle for long at the end
MOST_CUBES = 8192  # dividing is done in Python, before the workers have anything to do
CUBE_OVERRUN = 16  # cubes differ in size, but one this far over its share is divided again
LEAST_CUBE_SECONDS = 5.0  # dividing a cube again throws its work away, so it is not done soon
MOST_CUBE_SECONDS = 120.0  # the most work that a kill can lose
MOST_DEPTH_AT_ONCE = 200  # cells; if so many in a row are forced, going deeper divides nothing
MOST_RETRIES = 3  # of a cube whose worker died: a chance kill does not come four times
ROUND_SECONDS = 0.5  # the first rounds on a cluster; later ones are longer, for wider searches
ROUND_RETURN_SECONDS = 0.3  # for a round's results to come back before the time is up

# Workers and reports
WAIT_SECONDS = 0.05  # between checks of the time, while waiting for a worker
STATUS_SECONDS = 0.02  # between a backend's reports: short beside the trial
PROGRESS_SECONDS = 0.1  # between calls of `progress`: as fast as a person can read
MOST_UNREAD = 64  # messages from one child; it then waits, so that memory stays flat
BACKSTOP_SECONDS = 0.25  # the alarm is this late, so that a tidy stop comes first
CLUSTER_CONNECT_SECONDS = 5.0  # a scheduler that is up answers far sooner
CLUSTER_WORKERS_SECONDS = 20.0  # workers that start along with the search take some seconds
CLUSTER_POLL_SECONDS = 1.0  # between questions to the scheduler, which has other things to do

# Compiling
LONG_VECTOR = 2**16  # numbers: the work on a board with shorter ones ends before NumPy is imported
WIDE_DOMAIN = 1024  # longer candidate lists stay shared between cells, which keeps memory linear
PRESOLVE_WORK = 300_000  # tiles looked at: about 50 ms, after which a search does better
PRESOLVED_TILES = 20_000  # with more, the compiled backtracker is quicker without presolve
LOOKAHEAD_TILES = 4_000  # and with more, it is quicker without look-ahead
BRIEF_LOOKAHEAD_WORK_PER_CELL = 25  # before that backtracker, which soon does the same itself
PRESOLVE_WORK_PER_CELL = 150  # enough more to finish any board whose edges have one mate each
LOOKAHEAD_WIDTH = 50_000  # partial boards at once, which take some tens of megabytes
LOOKAHEAD_STARTS = 8  # tiles of a corner that are searched one by one: as many as a board has moves
LOOKAHEAD_WIDTH_PER_CELL = 12  # with more partial boards, they seldom become few again
LOOKAHEAD_WORK_PER_CELL = 200  # partial boards made or extended, each in about half a microsecond
ANCHOR_CHOICE_CELLS = range(36, 2000)  # smaller boards are quick anyway, and larger slow to weigh
ANCHOR_BLOCK = 3  # the side of the square that is filled to weigh a corner piece
ANCHOR_STATES = 4000  # weighing stops at this many ways to fill it: some milliseconds
PAIRWISE_UP_TO = 70  # literals: pairwise at-most-one clauses are many, but solve twice as fast
LEAN_COLOURS_PER_TILE = 0.75  # with more, search is so short that redundant clauses only cost
LEAN_PAIRWISE_UP_TO = 8  # literals, in such a short search: beyond it, fewer clauses win
BULK_CLAUSES = 300_000  # a smaller formula is written sooner than NumPy is imported
STENCIL_INPUTS = 24  # literals: a family over fewer is made sooner than an array is
STENCIL_LITERALS = 2_000_000  # in all templates: enough for the common cells, in tens of megabytes
STENCILS = 4096  # with more different cells, as after presolve, remembering them gains nothing
LACKING_COLOURS_UP_TO = 32  # `compact` forbids each colour that a piece lacks, while they are few

# Questions
SAMPLED_SOLUTIONS = 12  # so many solutions guide the choice of a pin, and are quick to find
SAMPLING_WORK = 1_000_000  # placements for those: where they take more, one other solution must do
WINNING_BOARDS = 3  # a check needs only two, so a racer that has three is well into a listing
REMEMBERED_BOARDS = 256  # by any listing: more than all racers give before one of them has won
REMEMBERED_TILES = 1_000_000  # in the boards that a listing knows again: some tens of megabytes
MERGED_STATES = 50_000  # that a count of symmetric boards takes on at once: some tens of megabytes
LISTING_TRIAL_SECONDS = 0.25  # an estimate lists boards for so long, to time that
FEWEST_TIMED_BOARDS = 100  # with fewer in that time, the search and not the listing takes the time
FEWEST_SAMPLES = 4  # an estimate's range needs a variance
SPEED_ERROR = 1.5  # an estimate measures the speed only briefly, at the start of the search
NEARBY_BLOCK = 3  # the longest side of the blocks that are exchanged; larger ones added few
OTHER_SOLUTION_SHARE = 0.2  # of its time so far, which `solve` spends seeking a second picture
LEAST_OTHER_SOLUTION_SECONDS = 0.05  # which no user notices, and is enough for a small picture
MOST_OTHER_SOLUTION_SECONDS = 0.5  # so that it ends within a second of any time limit
CUT_GIVEN_SIZE_SECONDS = 8.0  # without a timeout, for a size that must be kept: it ends within 10 s
CUT_SECONDS = 1.1  # where the size may change, the first gets so long; most need a tenth of it
CUT_OTHER_SECONDS = 0.35  # and each other size this, so that two slow sizes still end within 2 s
CUT_ADVICE_SECONDS = 1.5  # for finding another size to name, where the given one won't do
BEST_SECONDS = 10.0  # how long `best` searches unless it is told
FIRST_SOLVE_WORK = 3_000_000  # placements: `best` first looks for a perfect board, if it is easy
FIRST_SOLVE_WORK_PER_CELL = 100  # and so many more, for a large one
PLACEMENTS_PER_CONFLICT = 1000  # a SAT solver's step takes about as long as so many of the kernel's
FIRST_SOLVE_SECONDS = 1.0  # that search also ends by the clock, for a backend that reports no work
FIRST_SOLVE_SECONDS_PER_TILE = 1e-3  # hundreds of times what the kernel needs for its tables
FIRST_IMPROVE_SECONDS = 0.15  # then it gets a good board to show, in case it is interrupted
SOLVE_SHARE = 0.2  # of the time, for a second try at a perfect board, which SAT may need
MOST_SOLVE_SECONDS = 3.0  # a perfect board that takes longer is seldom found in ten times as long
WITHOUT_SAT_SHARE = 0.8  # of the time, with clauses: SAT may then still find a perfect board
FIRST_BOARD_SECONDS = 0.5  # a search for the best board has finished one try by then
FIRST_BOARD_SECONDS_PER_TILE = 1e-3  # and on a large board, by then
PROVABLE_PLACEMENTS = 3000  # SAT proves no larger board optimal in minutes, so `auto` leaves it out
PROVABLE_COSTS = 1100  # placements: likewise where seams have costs, which is up to 4x4
MISTAKE_SECONDS = 2.0  # the search for a slip in the file must not hold up the verdict for long
MOST_REPAIRS = 5  # a set without a frame may have dozens, among which the likely one is lost
MOST_PIECES_TO_REPAIR = 64  # larger sets have too many possible typos to try in that time

# The assembler. Odds and weights are natural logarithms, and prices are in units of temperature.
MATES = 30  # of an edge that are candidates: in the hardest boxes, one true mate in 20 ranks lower
RIVALS = 9  # the cheapest of those, which show what chance gives; more change little
SHRINKAGE = 0.35  # of an edge's own chance level and temperature, towards the usual ones
BEST_ODDS = 12.0  # of one seam, however far ahead it is: a die may cut the same shape twice
WORST_SEAM = -3.0  # the least weight of a seam, since even a true one may have a damaged edge
FORBIDDEN = 1e9  # the price of an infinite cost: more than all the rest of a board
BONUS_DISCOUNT = 2.0  # neighbouring edges are alike, so a second seam says less than chance would
LEAST_BONUS = 2.5  # for a handful of pieces
JOINING_ROUNDS = 4  # each starts from the sure parts of the last
LEAST_GROWTH = 1.02  # of the sure joins, for another round
MOST_PINNED_TRANSFORMS = 32  # that lay a group on its pins: a piece's eight moves, and some more

# Belief propagation
REACH = 6.0  # a seam so far behind another of one of its edges is no candidate
SHARPNESS = 0.75  # of a seam's odds, since the loops count its evidence more than once
UNMATED = -1.0  # the odds that an edge has no candidate for its mate
JUNCTION_NOISE = 0.07  # radians, by which the four corners at a junction miss a full turn
MESSAGE_ROUNDS = 48  # at most; an easy box settles in far fewer
DAMPING = 0.45  # the share of a message that is renewed in a round: with 0.8 they oscillate
HOPELESS_BLOCK = -6.0  # a block with lower odds is dropped
LEAST_BELIEF = -0.5  # for a seam to be joined: a little less than even, so that ties are joined
MOST_PATHS, MOST_BLOCKS = 3_000_000, 800_000  # of two seams, and of four: these bound the memory

# What is sure. These were fitted on seeded parts of some boxes, and checked on those of others.
SURE_MARGIN = 4.5  # by which the cut between two parts must beat its best rival
LOCAL_MARGIN = 2.0  # less for a cut round a piece or through a block, which is not the only test
RIVAL_DISCOUNT = 1.5  # beside the bonus, for a rival of one seam, which must fit elsewhere too
ABSENT_MARGIN = 3.7  # by which any cut must beat the absence of the true mates
ABSENT_SLOPE = 2.2  # what absence weighs in each seam, by the log odds that an edge has no mate
LEAST_ABSENT, MOST_ABSENT = 1.5, 4.2  # of that weight. The least holds only beside a gap
UNUSUAL_COST = 0.4  # is added to it for each temperature by which a seam costs more than most
LIKELY_ABSENT = 2.5  # the most of it for a join that is merely likely, and needs no margin

# What counts as the board
MISJUDGED_SHARE = 0.03  # of the outline, and two edges more, may seem not to be flat
FLAT_ERROR = 0.2  # of the flat edges: so many may be misjudged in a box that is tried as whole
LIKELY_SHARE = 0.8  # of a full board's seams, which must be better than chance
SMALL_BOX = 60  # pieces: a larger box is given up at the first board that falls short of that
KEPT_SURE_SHARE = 0.9  # of the sure pieces, which a full board must keep to replace the groups

# Improving a board with costs. It ends after some tries that gain nothing.
MOST_PATIENCE = 40  # tries
PATIENCE_PER_DOUBT = 8  # tries, times the share of the pieces that are not sure
PATIENCE_CELLS = 1500  # tries, over the number of pieces: a small board can afford more
FEW_PIECES = 9  # with no more, even a board that seems sure is tried again
LEAST_GAIN = 3.0  # a smaller one is a few look-alike pieces changing places
FRESH_SHARE = 0.2  # of the later tries start from one piece, and as many from one end
BELIEVED_GAIN = 2.0  # in filling, for a seam that the beliefs chose. Later tries vary it
CLEARING_STEPS = 10  # exchanges for each forbidden seam
CLEARING_REST = (2, 7)  # steps, at random: a fixed number lets the search go round in a circle

# Grading generated puzzles. These are part of the definition of the three levels.
MOST_EFFORT = 100_000  # placements: far past what a person can try, and a quarter second in Python
DRAWS_PER_COLOUR = 40  # near the fewest colours, only some draws in a hundred are unique
UNIQUE_PER_COLOUR = 3  # efforts differ twofold between draws with the same colours
COLOUR_STEP = 0.8  # the next number of colours: near enough for a few efforts in each doubling
FEWEST_EASY_COLOURS = 3  # with fewer, a puzzle that takes little effort hardly looks like one
