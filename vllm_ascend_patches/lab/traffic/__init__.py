"""What real clients send to a server, and the checks of what comes back."""
