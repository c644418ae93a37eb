"""What an audit tells of itself while it runs."""

import logging

from auditkit.results.summary import DataSummary


class Progress:
    """Hears how an audit is getting on. This one shows nothing."""

    def say(self, text: str) -> None:
        logging.getLogger("auditkit").warning("%s", text)

    def read(self, data: DataSummary, steps: int) -> None: ...

    def fitted(self) -> None: ...

    def finished(self, step: str) -> None: ...
