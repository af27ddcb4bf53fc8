//! What waits on the person, notices, and quiet hours.
