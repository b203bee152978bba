"""The nodes of `for_each`, which does one sub-task for every row of a dataset."""
