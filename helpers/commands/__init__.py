"""The `haru` commands, one to a file."""
