"""What a project could run or reach, and whether the user has agreed to it."""
