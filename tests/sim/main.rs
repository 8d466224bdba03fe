//! The simulator, the verifier and the program generator.

#[cfg(feature = "cli")]
mod command;
mod generator;
mod machine;
#[cfg(feature = "cli")]
mod mesa;
mod render;
mod rules;
mod source;
mod support;
mod textures;
mod verify;
