"""The Gene Expression Omnibus: series matrices, platform tables, and where they are."""
