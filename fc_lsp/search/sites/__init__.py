"""Where the frames and paths of a query lie in the workspace."""
