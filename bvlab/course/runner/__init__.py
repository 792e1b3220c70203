"""Run a student's notebook in a disposable worker, and bring back what its answers return.

``execution`` drives a ``supervision.Worker``, which ``unconfined`` or the grader's sandbox starts.
Only ``worker`` and ``answers`` share a process with the student's code, and see no expected value.
"""
