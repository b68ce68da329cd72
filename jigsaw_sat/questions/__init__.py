"""What can be asked about a puzzle, one file for each question.

A question is a public function, and a Task (see `running/task.py`) that says what to ask of a
backend, how the results merge and when they settle it. `enumeration.py` has the task that `solve`
and `check` share.
"""
