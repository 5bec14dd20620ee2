//! What cannot be shared, and the code that each case gets.

use glow::*;
use scoria_client::sys::*;
use scoria_client::{Event, Memory};
use scoria_gl_tests::{PixelFormat, RGBA8, Session};
use scoria_tests::{Fixture, platform};

use crate::{assert_code, with_each_api};

with_each_api!(contexts, buffers_and_renderbuffers, textures, commands);

fn contexts(session: &Session) {
    let not_a_context = [0u64; 64];
    let handles = session.context.handles(platform(), not_a_context.as_ptr() as usize);
    assert_code(handles.device(), CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR);
    assert_code(handles.share(session.cl.device), CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR);

    let plain = Fixture::on(session.cl.device);
    assert_code(Memory::from_gl_buffer(&plain.context, 0, session.buffer(&[0]).0.get()), CL_INVALID_CONTEXT);
    assert_code(plain.queue.acquire_gl(&[], &[]), CL_INVALID_CONTEXT);
    assert_code(
        Event::from_gl_sync(platform(), &session.cl.context, not_a_context.as_ptr().addr()),
        CL_INVALID_GL_OBJECT,
    );
}

fn buffers_and_renderbuffers(session: &Session) {
    let (gl, context) = (&session.gl, &session.cl.context);
    for name in [0, 777, session.buffer(&[]).0.get()] {
        assert_code(Memory::from_gl_buffer(context, 0, name), CL_INVALID_GL_OBJECT);
    }
    assert_code(Memory::from_gl_buffer(context, CL_MEM_ALLOC_HOST_PTR, session.buffer(&[0]).0.get()), CL_INVALID_VALUE);

    let renderbuffer = unsafe { gl.create_renderbuffer() }.unwrap();
    let share = || Memory::from_gl_renderbuffer(context, 0, renderbuffer.0.get());
    unsafe { gl.bind_renderbuffer(RENDERBUFFER, Some(renderbuffer)) };
    assert_code(share(), CL_INVALID_GL_OBJECT);
    unsafe { gl.renderbuffer_storage_multisample(RENDERBUFFER, 4, glow::RGBA8, 4, 4) };
    assert_code(share(), CL_INVALID_OPERATION);
}

fn textures(session: &Session) {
    let texture = session.texture(TEXTURE_2D);
    assert_code(texture.share(TEXTURE_2D, 0), CL_INVALID_GL_OBJECT);
    texture.define(TEXTURE_2D, 0, RGBA8, [4, 4, 1], &[0; 64]);
    assert_code(texture.share(TEXTURE_CUBE_MAP, 0), CL_INVALID_VALUE);
    assert_code(texture.share(TEXTURE_3D, 0), CL_INVALID_GL_OBJECT);
    assert_code(texture.share(TEXTURE_2D, 1), CL_INVALID_GL_OBJECT);
    assert_code(texture.share(TEXTURE_2D, 3), CL_INVALID_MIP_LEVEL);
    assert_code(texture.share(TEXTURE_2D, -1), CL_INVALID_MIP_LEVEL);
    texture.set(TEXTURE_MIN_FILTER, NEAREST_MIPMAP_NEAREST);
    assert_code(texture.share(TEXTURE_2D, 0), CL_INVALID_GL_OBJECT);

    let texture = session.texture(TEXTURE_2D);
    texture.define(TEXTURE_2D, 0, PixelFormat(RGB8, RGB, UNSIGNED_BYTE, 3), [1, 1, 1], &[0; 3]);
    assert_code(texture.share(TEXTURE_2D, 0), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);

    let cube = session.texture(TEXTURE_CUBE_MAP);
    cube.define(TEXTURE_CUBE_MAP_POSITIVE_X, 0, RGBA8, [1, 1, 1], &[0; 4]);
    assert_code(cube.share(TEXTURE_CUBE_MAP_POSITIVE_X, 0), CL_INVALID_GL_OBJECT);
}

fn commands(session: &Session) {
    let (queue, plain) = (&session.cl.queue, session.cl.buffer(&[0u8]));
    queue.acquire_gl(&[], &[]).and(queue.release_gl(&[], &[])).unwrap().wait().unwrap();
    assert_code(plain.gl_object(), CL_INVALID_GL_OBJECT);
    assert_code(queue.acquire_gl(&[plain], &[]), CL_INVALID_GL_OBJECT);

    let (texture, image) = session.shared_plane(RGBA8, [1, 1], &[0; 4]);
    assert_code(queue.read_image::<u8>(&image, [1; 3]), CL_INVALID_GL_OBJECT);
    session.acquired(&image, |queue| queue.write_image(&image, [1; 3], &[1u32]).unwrap());
    assert_code(queue.read_image::<u8>(&image, [1; 3]), CL_INVALID_GL_OBJECT);
    unsafe { session.gl.delete_texture(texture.name) };
    assert_code(texture.share(TEXTURE_2D, 0), CL_INVALID_GL_OBJECT);
    assert_code(queue.acquire_gl(&[image], &[]), CL_INVALID_GL_OBJECT);
}
