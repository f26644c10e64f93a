"""What the ORM lacks: bulk writes, plain reads, locks and leases."""
