from mempoison import Record, RecordFilter, setting


class MaxAge(RecordFilter):
    """Disbelieves messages and knowledge-base entries that are too old."""

    kind = "max_age"
    ticks: int = setting(30, "The greatest age that is believed.", ge=0)

    def accept(self, record: Record) -> bool:
        return self.env.tick - record.as_of <= self.ticks
