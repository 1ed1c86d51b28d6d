"""The figures of the LimoRhyde and CYCLOPS papers, drawn from the workflow's result tables.

`catalogue` lists them, `plan` finds their inputs, and `render` draws one. The Snakefile imports
the first two, so they must stay free of matplotlib.
"""
