"""`sauropod worker`."""

import asyncio


def worker() -> None:
    """Run the operator: the watcher, the workflows and their activities. SAUROPOD_* and TEMPORAL_* configure it."""
    from sauropod.worker import logs, process
    from sauropod.worker.settings import Settings

    settings = Settings.load()
    logs.configure(settings.log_level, settings.log_format)
    asyncio.run(process.run(settings))
