"""The best commitment against one follower, and the linear programs behind it."""
