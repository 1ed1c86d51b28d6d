"""The analyses. Each module declares one, and the steps that run it; none is listed elsewhere."""
