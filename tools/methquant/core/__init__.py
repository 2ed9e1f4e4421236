"""What every layer needs: errors, intervals, threads and compiled kernels."""
