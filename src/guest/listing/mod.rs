//! What the text views of all formats share.
