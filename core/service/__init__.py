"""The service's vocabulary: callers, limits, submissions and tasks."""
