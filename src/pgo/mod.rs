//! From a real run to hints: instrument, record, warm up, and time an engine.
