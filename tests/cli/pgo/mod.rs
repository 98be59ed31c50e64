//! Recording a run, hints and a warm-up from it, and timing them.
