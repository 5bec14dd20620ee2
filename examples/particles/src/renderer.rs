//! The OpenGL side: draws each star as a point of light.

use glow::HasContext;

const STAR_BYTES: i32 = 16;

const VERTEX_SHADER: &str = "#version 330
    layout(location = 0) in vec4 star;
    uniform vec2 scale;
    out vec3 light;
    void main() {
        gl_Position = vec4(star.xy * scale, 0, 1);
        light = 0.1 * ((gl_VertexID & 1) == 0 ? vec3(1, 0.45, 0.15) : vec3(0.25, 0.5, 1));
    }";

const FRAGMENT_SHADER: &str = "#version 330
    in vec3 light;
    out vec4 colour;
    void main() { colour = vec4(light, 1); }";

/// The context is current wherever this is used.
pub struct Renderer {
    gl: glow::Context,
    scale: Option<glow::UniformLocation>,
    count: i32,
    pub vertex_buffer: glow::Buffer,
}

impl Renderer {
    pub fn new(gl: glow::Context, count: i32) -> Result<Self, String> {
        // SAFETY: the context is current, and no call is given memory.
        unsafe {
            let program = gl.create_program()?;
            for (stage, source) in [(glow::VERTEX_SHADER, VERTEX_SHADER), (glow::FRAGMENT_SHADER, FRAGMENT_SHADER)] {
                let shader = gl.create_shader(stage)?;
                gl.shader_source(shader, source);
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
            }
            gl.link_program(program);
            if !gl.get_program_link_status(program) {
                return Err(gl.get_program_info_log(program));
            }
            gl.use_program(Some(program));

            let vertex_buffer = gl.create_buffer()?;
            gl.bind_vertex_array(Some(gl.create_vertex_array()?));
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(vertex_buffer));
            gl.buffer_data_size(glow::ARRAY_BUFFER, count * STAR_BYTES, glow::DYNAMIC_COPY);
            gl.vertex_attrib_pointer_f32(0, 4, glow::FLOAT, false, STAR_BYTES, 0);
            gl.enable_vertex_attrib_array(0);
            gl.enable(glow::BLEND);
            gl.blend_func(glow::ONE, glow::ONE);
            Ok(Self { scale: gl.get_uniform_location(program, "scale"), gl, count, vertex_buffer })
        }
    }

    pub fn draw(&self, [width, height]: [u32; 2]) {
        // SAFETY: the context is current, and the buffer has this many stars.
        unsafe {
            self.gl.viewport(0, 0, width as i32, height as i32);
            self.gl.uniform_2_f32(self.scale.as_ref(), height as f32 / width as f32, 1.0);
            self.gl.clear(glow::COLOR_BUFFER_BIT);
            self.gl.draw_arrays(glow::POINTS, 0, self.count);
        }
    }

    /// What was drawn, as RGB from the top row down.
    pub fn pixels(&self, [width, height]: [u32; 2]) -> Vec<u8> {
        let mut pixels = vec![0; width as usize * height as usize * 3];
        let data = glow::PixelPackData::Slice(Some(&mut pixels));
        // SAFETY: there is room for the packed rows.
        unsafe {
            self.gl.pixel_store_i32(glow::PACK_ALIGNMENT, 1);
            self.gl.read_pixels(0, 0, width as i32, height as i32, glow::RGB, glow::UNSIGNED_BYTE, data);
        }
        pixels.chunks(width as usize * 3).rev().flatten().copied().collect()
    }
}
