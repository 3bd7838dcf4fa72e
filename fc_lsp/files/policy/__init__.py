"""The one file policy and its two decisions: what is indexed, and the less that may be sent."""
