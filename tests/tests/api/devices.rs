//! Several devices in one context. Listing each Vulkan driver twice makes two devices of one.

use std::env;
use std::path::PathBuf;

use scoria_client::Device;
use scoria_tests::stress::Chain;

use crate::prelude::*;

pub fn with_two_devices(body: impl FnOnce(Context, [Device; 2])) {
    let installed = ["/etc/vulkan/icd.d", "/usr/share/vulkan/icd.d"].map(PathBuf::from).into();
    let chosen = env::var_os("VK_DRIVER_FILES").or(env::var_os("VK_ICD_FILENAMES"));
    let once: Vec<_> = chosen.map_or(installed, |list| env::split_paths(&list).collect());
    // The loader drops a path that is spelt the same.
    let again = once.iter().filter_map(|path| Some(path.parent()?.join(".").join(path.file_name()?)));
    let twice = env::join_paths(once.iter().cloned().chain(again)).unwrap();
    isolated(&[DISCRETE, &[("VK_DRIVER_FILES", twice.to_str().unwrap())]].concat(), || {
        match scoria_tests::platform().devices().unwrap().first_chunk() {
            Some(&devices) => body(Context::new(&devices).unwrap(), devices),
            None => eprintln!("skipped: the Vulkan loader lists a driver only once"),
        }
    });
}

#[test]
fn memory_follows_the_commands() {
    with_two_devices(|context, [first, second]| {
        let queues = [first, second, second].map(|device| Queue::new(&context, device, 0).unwrap());
        Chain { seed: 3, commands: 200, words: 1024 }.check(&context, &queues).unwrap();
    });
}

#[test]
fn devices_can_write_parts_of_one_buffer_without_waiting_for_each_other() {
    with_two_devices(|context, devices| {
        let whole = Memory::from_slice(&context, &[0u8; 384]).unwrap();
        let queues = devices.map(|device| Queue::new(&context, device, 0).unwrap());
        let fill = |index: usize| {
            queues[index].fill(&whole.sub_buffer(128 * index, 128).unwrap(), 1 + index as u8, 0, 128, &[])
        };
        let fills = [0, 1].map(|index| fill(index).unwrap());
        enqueue!(clEnqueueMigrateMemObjects(queues[0].raw(), 1, &whole.raw(), 0), &fills).unwrap();
        assert_eq!(queues[0].read::<u8>(&whole).unwrap(), [[1; 128], [2; 128], [0; 128]].concat());
    });
}

#[test]
fn a_program_runs_only_on_the_devices_that_it_was_built_for() {
    with_two_devices(|context, devices| {
        let program = Program::from_source(&context, "kernel void idle(void) {}").unwrap();
        assert_eq!(call!(clBuildProgram(program.raw(), 1, &devices[1].raw(), null(), None, null_mut())), CL_SUCCESS);
        let kernel = program.kernel("idle").unwrap();
        let [first, second] =
            devices.map(|device| Queue::new(&context, device, 0).unwrap().launch(&kernel, Grid::new(&[1])));
        assert_eq!((refusal(first), second), (CL_INVALID_PROGRAM_EXECUTABLE, Ok(())));
    });
}
