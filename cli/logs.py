"""The service's log: one JSON object a line, on standard error."""

import logging

from pythonjsonlogger.json import JsonFormatter

from ..core.settings import Settings


def configure() -> None:
    handler = logging.StreamHandler()
    renamed = {"levelname": "level", "name": "logger"}
    handler.setFormatter(
        JsonFormatter(["levelname", "name", "message"], rename_fields=renamed, timestamp=True)
    )
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logger = logging.getLogger("pqrig")
    logger.setLevel(logger.level or Settings.read().log_level)  # --verbose has set it already
