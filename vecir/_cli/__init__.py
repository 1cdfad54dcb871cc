"""The `vecir` command."""
