"""Everything that happens to a cluster outside an update: creation, scaling, repair, and opening the next update."""
