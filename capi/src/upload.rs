//! Filling a command stream. Nothing here allocates.

use r300c::Shader;
use r300c::shader::{DrawValues, TextureSize};

use crate::boundary::*;
use crate::shader::{shader, with_shader};

/// The size of a texture's largest level, in texels.
#[repr(C)]
pub struct texture_size {
    /// The width, height and depth of the image. A width of 0 means that no texture is bound.
    pub real: [u32; 3],
    /// The same of its storage, which may be padded.
    pub stored: [u32; 3],
}

/// The viewport takes a normalised position `p` to `p * scale + offset`.
#[repr(C)]
pub struct viewport {
    pub scale: [f32; 3],
    pub offset: [f32; 3],
}

/// What a driver knows at draw time. What the shader does not read may be null.
#[repr(C)]
pub struct draw_values {
    /// Four floats for each `const[n]`, from 0.
    pub uniforms: *const f32,
    pub uniform_count: usize,
    /// One for each unit, from 0.
    pub textures: *const texture_size,
    pub texture_count: usize,
    pub viewport: *const viewport,
}

impl draw_values {
    unsafe fn read(&self) -> Outcome<DrawValues<'_>> {
        let uniforms = unsafe { array(self.uniforms.cast::<[f32; 4]>(), self.uniform_count, "uniforms")? };
        // The library's own type is `repr(C)`, with the same fields.
        let textures = unsafe { array(self.textures.cast::<TextureSize>(), self.texture_count, "textures")? };
        let values = DrawValues::new(uniforms).with_textures(textures);
        if self.viewport.is_null() {
            return Ok(values);
        }
        unsafe { shared(self.viewport, "viewport") }.map(|it| values.with_viewport(it.scale, it.offset))
    }
}

/// Writes the PM4 packets that load the program, without its constants. This does not allocate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn r300c_shader_packets(
    shader: *const shader,
    out: *mut u32,
    capacity: usize,
    length: *mut usize,
    error: *mut error,
) -> status {
    let write = |shader: &Shader| {
        let room = unsafe { buffer(out, capacity, length, shader.packets().count())? };
        room.iter_mut().zip(shader.packets()).for_each(|(place, word)| *place = word);
        Ok(())
    };
    unsafe { with_shader(shader, error, write) }
}

/// Writes the PM4 packets that load every constant slot. This does not allocate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn r300c_shader_constants(
    shader: *const shader,
    values: *const draw_values,
    out: *mut u32,
    capacity: usize,
    length: *mut usize,
    error: *mut error,
) -> status {
    let write = |shader: &Shader| unsafe {
        let room = buffer(out, capacity, length, shader.constant_words())?;
        shader.write_constants(&shared(values, "values")?.read()?, room)?;
        Ok(())
    };
    unsafe { with_shader(shader, error, write) }
}

/// A number as R300 and R400 hold it. One too large becomes the largest, and NaN or one too small becomes 0.
#[unsafe(no_mangle)]
pub extern "C" fn r300c_float24(value: f32) -> u32 {
    r300c::shader::float24(value)
}
