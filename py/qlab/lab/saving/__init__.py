"""Everything that keeps a lab: snapshots, undo, saved files and links."""
