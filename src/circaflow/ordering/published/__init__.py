"""CYCLOPS as published (Anafi et al. 2017), and the analyses that the paper builds on it."""
