//! Turn-taking: a pure state machine and its driver.
