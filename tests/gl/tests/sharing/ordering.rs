//! Synchronisation between the two APIs, and the state of the application's context.

use std::slice;

use glow::*;
use scoria_client::sys::*;
use scoria_client::{Event, Grid, Memory};
use scoria_gl_tests::{RGBA8, Session};
use scoria_tests::platform;

use crate::{assert_code, noise, with_each_api};

with_each_api!(
    frames_alternate_without_any_wait,
    several_objects_go_together,
    the_context_keeps_its_state,
    another_thread_needs_no_context,
    a_user_event_holds_both_commands,
    a_sync_object_becomes_an_event,
    what_nothing_wrote_is_not_copied_back,
);

const SIZE: [usize; 2] = [64, 32];
const REGION: [usize; 3] = [64, 32, 1];
const BYTES: usize = 64 * 32 * 4;

fn frames_alternate_without_any_wait(session: &Session) {
    let (texture, image) = session.shared_plane(RGBA8, SIZE, &[0; BYTES]);
    let (copy_texture, copy) = session.shared_plane(RGBA8, SIZE, &[0; BYTES]);
    let source = "kernel void invert(read_only image2d_t from, write_only image2d_t to) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(to, at, 1 - read_imagef(from, at));
    }";
    let (gl, kernel) = (&session.gl, session.cl.kernel(source, "invert"));
    kernel.set_all(&[&image, &copy]).unwrap();
    let framebuffer = unsafe { gl.create_framebuffer() }.ok();
    for frame in 0..20u8 {
        unsafe {
            gl.bind_framebuffer(FRAMEBUFFER, framebuffer);
            gl.framebuffer_texture_2d(FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D, Some(texture.name), 0);
            gl.clear_buffer_f32_slice(COLOR, 0, &[f32::from(frame) / 255.0; 4]);
        }
        session.acquired(&image, |_| session.acquired(&copy, |queue| queue.launch(&kernel, Grid::new(&SIZE)).unwrap()));
        assert!(copy_texture.read(RGBA8, SIZE) == [255 - frame; BYTES], "frame {frame}");
    }
}

fn several_objects_go_together(session: &Session) {
    let (queue, bytes) = (&session.cl.queue, noise(1, BYTES));
    let (texture, image) = session.shared_plane(RGBA8, SIZE, &[0; BYTES]);
    let buffer = session.buffer(&bytes);
    let objects = [image, Memory::from_gl_buffer(&session.cl.context, 0, buffer.0.get()).unwrap()];
    queue.acquire_gl(&objects, &[]).unwrap();
    queue.write_image(&objects[0], REGION, &session.cl.read::<u8>(&objects[1])).unwrap();
    queue.fill(&objects[1], 9u8, 0, BYTES, &[]).unwrap();
    let released = queue.release_gl(&objects, &[]).unwrap();
    assert_eq!(released.info(CL_EVENT_COMMAND_TYPE), Ok(CL_COMMAND_RELEASE_GL_OBJECTS));
    assert!(texture.read(RGBA8, SIZE) == bytes && session.read_buffer(buffer) == [9; BYTES]);
}

fn the_context_keeps_its_state(session: &Session) {
    let (gl, bytes) = (&session.gl, noise(2, BYTES));
    let texture = session.texture(TEXTURE_2D);
    texture.define(TEXTURE_2D, 0, RGBA8, REGION, &bytes);
    session.texture(TEXTURE_2D);
    let names = [TEXTURE_BINDING_2D, PIXEL_PACK_BUFFER_BINDING, PACK_ROW_LENGTH, UNPACK_ALIGNMENT, FRAMEBUFFER_BINDING];
    let state = || names.map(|name| unsafe { gl.get_parameter_i32(name) });
    unsafe {
        gl.bind_buffer(PIXEL_PACK_BUFFER, Some(session.buffer(&[0; 4])));
        gl.pixel_store_i32(PACK_ROW_LENGTH, 99);
        gl.pixel_store_i32(UNPACK_ALIGNMENT, 8);
        gl.pixel_store_i32(UNPACK_ALIGNMENT, 3);
    }
    let before = state();
    let image = texture.share(TEXTURE_2D, 0).unwrap();
    session.acquired(&image, |queue| {
        assert!(queue.read_image::<u8>(&image, REGION).unwrap() == bytes);
        queue.write_image(&image, REGION, &bytes).unwrap();
    });
    assert!(session.context.is_current());
    assert_eq!((state(), unsafe { gl.get_error() }), (before, INVALID_VALUE));
}

fn another_thread_needs_no_context(session: &Session) {
    let (before, after) = (noise(3, BYTES), noise(4, BYTES));
    let (texture, image) = session.shared_plane(RGBA8, SIZE, &before);
    unsafe { session.gl.finish() };
    let (queue, objects) = (&session.cl.queue, slice::from_ref(&image));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            queue.acquire_gl(objects, &[]).unwrap();
            assert!(queue.read_image::<u8>(&image, REGION).unwrap() == before);
            queue.write_image(&image, REGION, &after).unwrap();
            queue.release_gl(objects, &[]).unwrap().wait().unwrap();
        });
    });
    assert!(texture.read(RGBA8, SIZE) == after);
}

fn a_user_event_holds_both_commands(session: &Session) {
    let (queue, buffer) = (&session.cl.queue, session.buffer(&[1; 8]));
    let objects = [Memory::from_gl_buffer(&session.cl.context, 0, buffer.0.get()).unwrap()];
    let gate = Event::user(&session.cl.context).unwrap();
    queue.acquire_gl(&objects, slice::from_ref(&gate)).unwrap();
    queue.fill(&objects[0], 3u8, 0, 4, &[]).unwrap();
    let released = queue.release_gl(&objects, &[]).unwrap();
    unsafe {
        session.gl.buffer_sub_data_u8_slice(ARRAY_BUFFER, 0, &[2; 8]);
        session.gl.finish();
    }
    assert_eq!(released.status(), Ok(CL_QUEUED));
    gate.set_status(CL_COMPLETE).unwrap();
    released.wait().unwrap();
    assert_eq!(session.read_buffer(buffer), [3, 3, 3, 3, 2, 2, 2, 2]);
}

fn a_sync_object_becomes_an_event(session: &Session) {
    let (queue, bytes) = (&session.cl.queue, noise(5, BYTES));
    let (_, image) = session.shared_plane(RGBA8, SIZE, &bytes);
    let sync = unsafe { session.gl.fence_sync(SYNC_GPU_COMMANDS_COMPLETE, 0) }.unwrap();
    let waits = [Event::from_gl_sync(platform(), &session.cl.context, sync.0.addr()).unwrap()];
    unsafe { session.gl.delete_sync(sync) };
    assert_eq!(waits[0].info(CL_EVENT_COMMAND_TYPE), Ok(CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR));
    assert_eq!(waits[0].info(CL_EVENT_COMMAND_QUEUE), Ok(0usize));
    assert_code(queue.marker(&waits), CL_INVALID_EVENT);
    assert_code(waits[0].set_status(CL_COMPLETE), CL_INVALID_EVENT);

    session.context.set_current(false);
    queue.acquire_gl(slice::from_ref(&image), &waits).unwrap();
    assert!(queue.read_image::<u8>(&image, REGION).unwrap() == bytes);
    assert_eq!(waits[0].status(), Ok(CL_COMPLETE));
    session.context.set_current(true);
}

fn what_nothing_wrote_is_not_copied_back(session: &Session) {
    let buffer = session.buffer(&[1; 8]);
    let memory = Memory::from_gl_buffer(&session.cl.context, 0, buffer.0.get()).unwrap();
    session.acquired(&memory, |_| {
        assert_eq!(session.cl.read::<u8>(&memory), [1; 8]);
        unsafe { session.gl.buffer_sub_data_u8_slice(ARRAY_BUFFER, 0, &[2; 8]) };
    });
    assert_eq!(session.read_buffer(buffer), [2; 8]);
}
