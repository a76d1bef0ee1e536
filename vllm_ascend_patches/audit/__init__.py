"""What can be said without running anything: of an installation, of a patch, and of a launch."""
