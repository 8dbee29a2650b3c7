"""Suite files: runs that users describe in TOML."""
