"""How the reader refuses a pack."""


class Refused(Exception):
    def __init__(self, rule, status):
        super().__init__(f"{status} (rule {rule})")
        self.rule = rule
        self.status = status
        self.stage = None


def require(holds, rule, status="DAMAGED"):
    if not holds:
        raise Refused(rule, status)


class Stage:
    """Names the stage in any refusal raised inside it."""

    def __init__(self, name):
        self.name = name

    def __enter__(self):
        return self

    def __exit__(self, _kind, error, _traceback):
        if isinstance(error, Refused):
            error.stage = self.name
