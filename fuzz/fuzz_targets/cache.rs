//! The loader of stored shaders.

#![no_main]

use r300c::Shader;

const CHECKSUM: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Shader::from_bytes(bytes);
    // Nearly every mutation stops at the checksum, so try again with the right one.
    let content = &bytes[..bytes.len().saturating_sub(4)];
    let sealed = [content, &CHECKSUM.checksum(content).to_le_bytes()].concat();
    Shader::from_bytes(&sealed).iter().for_each(r300c_fuzz::check_shader);
});
