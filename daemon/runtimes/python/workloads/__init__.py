"""One module for each workload. Its create() turns a request into a harness.Workload."""
