"""A stand-in for Mooncake. It has the transfer engine, but no store."""
