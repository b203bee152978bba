"""Charts: a spec picks points from a dataset, and code lays them out as SVG."""
