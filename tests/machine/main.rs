//! Microcode, listings, records, statistics and what a driver uploads.

mod mesa;
