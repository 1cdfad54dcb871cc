"""Arrays, and work on all their elements."""
