"""The weights of each form: in blocks of days, day by day, in pairs of doubles, and exactly."""
