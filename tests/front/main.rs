//! Tests of the front ends, the dead-code pass and the state key.

mod corpus;
mod rc;
mod support;
