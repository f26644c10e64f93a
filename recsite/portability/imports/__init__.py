"""An import's course: upload, plan, apply, review and undo."""
