"""The figures of the LimoRhyde and CYCLOPS papers, drawn from the workflow's result tables.

`catalogue` lists them and `render` draws one. The Snakefile imports the catalogue, so it must
stay free of matplotlib.
"""
