"""One module per stage: options, read, one library call, write."""
