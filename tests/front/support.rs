//! What the tests share.

use r300c::Program;

#[track_caller]
pub fn parse(text: &str) -> Program {
    Program::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

#[track_caller]
pub fn refusal(text: &str) -> String {
    Program::parse(text).expect_err(text).to_string()
}
