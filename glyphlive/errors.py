"""The errors that users see. Each edge (HTTP, SSH, the bus, the command line) translates them once.

A message says what happened and what to do next. A script that crashes is a result, not an error.
"""


class GlyphError(Exception):
    code = "error"
    http_status = 500


class BadInput(GlyphError):
    code = "bad_input"
    http_status = 400


class Unauthorized(GlyphError):
    code = "unauthorized"
    http_status = 401


class Forbidden(GlyphError):
    code = "forbidden"
    http_status = 403


class Refused(Forbidden):
    """The gate stopped a model call, and nothing was sent."""

    code = "refused"


class OverBudget(Refused):
    """The call could have passed the monthly spend cap."""

    code = "over_budget"
    http_status = 402


class NotFound(GlyphError):
    code = "not_found"
    http_status = 404


class Conflict(GlyphError):
    """The request is fine, but not in this phase."""

    code = "conflict"
    http_status = 409


class TooLarge(GlyphError):
    code = "too_large"
    http_status = 413


class TooMany(GlyphError):
    code = "too_many"
    http_status = 429


class ProviderError(GlyphError):
    """A model call failed. The message may hold a URL or an error body, so it is for the presenter alone."""

    code = "provider_error"
    http_status = 502


class Unavailable(GlyphError):
    """Something that the job needs is missing or down: the sandbox, the referee, the bus, the disk."""

    code = "unavailable"
    http_status = 503
