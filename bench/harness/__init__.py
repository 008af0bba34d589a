"""What every benchmark shares: timing, one process for each contender, meshes and tables."""
