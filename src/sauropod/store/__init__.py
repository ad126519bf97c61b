"""What Sauropod keeps in Kubernetes: update records with their journal and fence, revisions, and their copies."""
