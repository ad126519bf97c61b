"""Resources and decisions. Pure: nothing here reads or writes a server."""
