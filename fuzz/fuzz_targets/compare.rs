//! Compiles a generated program, and compares the microcode with it in the simulator.

#![no_main]

use r300c::verify::{Failure, Generator, Verifier, shrink};
use r300c::{Compiler, ErrorKind, Options, Program, Target};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&choice, script)) = bytes.split_first() else { return };
    let target = [Target::R300, Target::R400, Target::R500][usize::from(choice) % 3];
    let options = Options::new(target).proven_only(choice < 192);
    let program = Generator::new(target).program_from_bytes(script);
    if let Some(failure) = fault(&program, &options) {
        let is_alike = |other: Failure| std::mem::discriminant(&other) == std::mem::discriminant(&failure);
        let small = shrink(&program, |it| fault(it, &options).is_some_and(is_alike));
        panic!("{failure}\n# target: {target}\n# {options:?}\n{small}");
    }
});

fn fault(program: &Program, options: &Options) -> Option<Failure> {
    match Verifier::new().quads(4).verify(&mut Compiler::new(), program, options).err()? {
        Failure::Refused(error) if matches!(error.kind(), ErrorKind::Limit { .. }) => None,
        Failure::Inconclusive => None,
        failure => Some(failure),
    }
}
