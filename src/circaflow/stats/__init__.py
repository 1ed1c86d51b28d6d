"""Statistics on arrays: linear models, empirical Bayes, circular data and multiple testing."""
