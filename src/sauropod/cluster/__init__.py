"""What activities and commands share: observing a cluster, judging its health, and changing its parts."""
