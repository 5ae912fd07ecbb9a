"""The command's exit statuses."""

import enum


class Status(enum.IntEnum):
    SUCCESS = 0
    FAILED = 1
    BAD_INPUT = 2
    UNAVAILABLE = 3
    INTERRUPTED = 130
    BROKEN_PIPE = 141
