"""What Sauropod reads and writes in Cypress, the tree of a cluster's metadata."""
