"""The chapter: schema, Planner, workers and the loop, and the reply that follows them."""
