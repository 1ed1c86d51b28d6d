"""The methods on simulated studies: their error rates and their power."""
