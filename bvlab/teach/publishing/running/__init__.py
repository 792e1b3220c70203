"""Run lessons, each in a process of its own, and keep what their cells display."""

EXPLORER = "application/x-bvlab-explorer"
CHECKIN = "application/x-bvlab-checkin"
FOREIGN = "application/x-bvlab-foreign-widget"
NARROW = "application/x-bvlab-narrow-figure"
