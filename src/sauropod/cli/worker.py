"""`sauropod worker`."""

import asyncio
import gc


def worker() -> None:
    """Run the operator: the watcher, the workflows and their activities. SAUROPOD_* and TEMPORAL_* configure it."""
    from sauropod.clients.yt import load_client
    from sauropod.worker import logs, process
    from sauropod.worker.settings import Settings

    settings = Settings.load()
    logs.configure(settings.log_level, settings.log_format)
    load_client()
    # A full collection of all that is imported takes 0.1 s, which would now and then be a cluster's downtime.
    gc.freeze()
    gc.set_threshold(10_000, 1, 1)
    asyncio.run(process.run(settings))
