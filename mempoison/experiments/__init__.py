"""Many runs at a time: grids, searches and calibration."""
