"""Every number that tunes the core, each with its reason. None of them can change an answer.

The limits that users are promised are in `limits.py`. The native backend has a table of its own.
"""

# The strategy
TRIAL_SECONDS = 0.15  # the leader's time alone: about what it costs to start a worker
TRIAL_SECONDS_PER_TILE = 5e-6  # a large board needs longer just to build its tables
TRIALS_TO_FORECAST = 5  # the trial is this many times longer for a leader with no forecast yet
FORECAST_SLACK = 3  # forecasts are sampled, and may be short by this factor
SHORT_SECONDS = 1.0  # a search shorter than this is not worth starting workers for
WITHIN_REACH_SECONDS = 300.0  # up to here the leader gets all cores; past it, others may do better
CONTEST_SHARE = 0.02  # a long count is raced for this share of its forecast, which is little lost
LONGEST_CONTEST_SECONDS = 600.0  # a rival that is not ahead by now will not catch up
IN_PROCESS_BYTES = 64 * 2**20  # a larger backend is slow to stop, so it gets a process to kill

# Races
TURN_SECONDS = 0.25  # with more backends than cores: long enough to warm a cache
OBJECTION_SECONDS = 1.0  # "no board" can't be verified, so the others get this long to show one
WINNING_RESULTS = 3  # a check needs two boards, so a backend with three is listing, and has won
REMEMBERED_BOARDS = 256  # backends hand over only within their first boards, so few can repeat

# Split searches
SECONDS_PER_PART = 0.1  # a part costs about a millisecond to send and to record
FEWEST_PARTS_PER_WORKER = 32  # so that no worker is idle for long at the end
MOST_PARTS = 8192  # dividing is done in Python, before the workers have anything to do
PART_OVERRUN = 16  # parts differ in size, but one this far over its share is divided again
LEAST_PART_SECONDS = 5.0  # dividing a part again throws its work away, so it is not done soon
MOST_PART_SECONDS = 120.0  # the most work that a kill can lose
MOST_DEPTH_AT_ONCE = 200  # where so many moves on end are forced, going deeper divides nothing

# Workers and reports
WAIT_SECONDS = 0.05  # between checks of the time, while waiting for a worker
STATUS_SECONDS = 0.02  # between a backend's reports: short beside the trial
PROGRESS_SECONDS = 0.1  # between calls of `progress`: as fast as a person can read
MOST_UNREAD = 64  # messages from one child; it then waits, so that memory stays flat
BACKSTOP_SECONDS = 0.25  # the alarm is this late, so that a tidy stop comes first
CLUSTER_CONNECT_SECONDS = 5.0  # a scheduler that is up answers far sooner
CLUSTER_WORKERS_SECONDS = 20.0  # workers that start along with the search take some seconds
CLUSTER_LOOK_SECONDS = 1.0  # between questions to the scheduler, which has other things to do

# Compiling
WIDE_DOMAIN = 1024  # longer candidate lists stay shared between cells, which keeps memory linear
PRESOLVE_WORK = 300_000  # tiles looked at: about 50 ms, after which a search does better
PRESOLVE_WORK_PER_CELL = 150  # enough more to finish any board whose edges have one mate each
ANCHOR_CHOICE_CELLS = range(36, 2000)  # smaller boards are quick anyway, and larger slow to weigh
ANCHOR_BLOCK = 3  # the side of the square that is filled to weigh a corner piece
ANCHOR_STATES = 4000  # weighing stops at this many ways to fill it: some milliseconds
PAIRWISE_UP_TO = 70  # pairwise at-most-one clauses solve twice as fast, and are affordable to here

# Questions
SAMPLED_SOLUTIONS = 12  # so many solutions guide the choice of a pin, and are quick to find
FEWEST_SAMPLES = 4  # an estimate's range needs a variance
SPEED_ERROR = 1.5  # an estimate measures the speed only briefly, at the start of the search
MISTAKE_SECONDS = 2.0  # the search for a slip in the file must not hold up the verdict for long
MOST_PIECES_TO_REPAIR = 64  # larger sets have too many possible typos to try in that time
