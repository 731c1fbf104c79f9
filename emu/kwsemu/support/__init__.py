"""Files, the cache and validation."""
