"""Benchmarks of the methods: against each other, on shuffled labels, and on simulations."""
