//! Allocation, and commands on buffers against a model.

use std::alloc;
use std::sync::mpsc;

use scoria_vk_backend::*;

use crate::{copy_box, download, on_each_setup, random_bytes, random_layout, upload};

#[test]
fn buffers_are_aligned_and_apart_and_their_memory_is_reused() {
    on_each_setup(|device| {
        let make = || Vec::from_iter((0..3000).map(|size| device.buffer(1 + 3 * size, Placement::Device).unwrap()));
        let ranges = |buffers: Vec<Buffer>| {
            let mut ranges = Vec::from_iter(buffers.iter().map(|buffer| (buffer.address(), buffer.size())));
            ranges.sort_unstable();
            ranges
        };
        let first = ranges(make());
        assert!(first.iter().all(|(address, _)| address.is_multiple_of(BUFFER_ALIGNMENT)));
        assert!(first.windows(2).all(|pair| pair[0].0 + pair[0].1 <= pair[1].0));
        assert_eq!(ranges(make())[0].0, first[0].0);
    });
}

/// Nothing waits until the end, and host arrays are read and written only by commands, so every route's order counts.
fn random_commands(device: &Device, seed: u64, largest: [u64; 3], count: usize) {
    let mut random = fastrand::Rng::with_seed(seed);
    let size = (largest[0] + 9) * (largest[1] + 9) * largest[2] + 40;
    let stream = device.stream();
    let mut buffer_models = [(); 3].map(|()| random_bytes(&mut random, size));
    let buffers = buffer_models.each_ref().map(|bytes| upload(&stream, bytes));
    let mut host_models = [(); 3].map(|()| random_bytes(&mut random, size));
    let mut pageable = [host_models[0].clone(), host_models[1].clone()];
    let pinned = device.buffer(size, Placement::Host).unwrap();
    let hosts = [pageable[0].as_mut_ptr(), pageable[1].as_mut_ptr(), pinned.mapped().unwrap().as_ptr()];
    // SAFETY: the buffer is new and has this size.
    unsafe { hosts[2].copy_from(host_models[2].as_ptr(), size as usize) };

    for _ in 0..count {
        let extent = largest.map(|most| if random.u8(..4) == 0 { 1 } else { random.u64(most / 2..=most).max(1) });
        let (from, to) = (random_layout(&mut random, extent), random_layout(&mut random, extent));
        let (one, host) = (random.usize(..3), random.usize(..3));
        let mut recorder = stream.record();
        match random.u8(..4) {
            0 => {
                let other = (one + 1) % 3;
                recorder.copy(&buffers[other], from, &buffers[one], to, extent).unwrap();
                let [source, target] = buffer_models.get_disjoint_mut([other, one]).unwrap();
                copy_box(source, from, target, to, extent);
            }
            1 => {
                let pattern_bytes = random.choice([1, 2, 3, 4, 8, 128]).unwrap();
                let (pattern, length) = (random_bytes(&mut random, pattern_bytes), random.u64(..size / 2));
                recorder.fill(&buffers[one], to.offset, length, &pattern).unwrap();
                for part in buffer_models[one][to.offset as usize..][..length as usize].chunks_mut(pattern.len()) {
                    part.copy_from_slice(&pattern[..part.len()]);
                }
            }
            2 => {
                // SAFETY: the host arrays outlive the stream's work.
                unsafe { recorder.write(&buffers[one], to, hosts[host], from, extent) }.unwrap();
                copy_box(&host_models[host], from, &mut buffer_models[one], to, extent);
            }
            _ => {
                // SAFETY: as above.
                unsafe { recorder.read(&buffers[one], from, hosts[host], to, extent) }.unwrap();
                copy_box(&buffer_models[one], from, &mut host_models[host], to, extent);
            }
        }
    }
    stream.finish().unwrap();
    for index in 0..3 {
        assert!(download(&stream, &buffers[index]) == buffer_models[index], "buffer {index}, seed {seed}");
        // SAFETY: the stream has finished with the array.
        let host = unsafe { std::slice::from_raw_parts(hosts[index], size as usize) };
        assert!(host == host_models[index], "host array {index}, seed {seed}");
    }
}

#[test]
fn small_commands_match_a_model() {
    on_each_setup(|device| (0..20).for_each(|seed| random_commands(device, seed, [600, 5, 3], 20)));
}

#[test]
fn commands_of_many_chunks_match_a_model() {
    on_each_setup(|device| {
        random_commands(device, 1, [200_000, 9, 2], 24);
        random_commands(device, 2, [700_000, 2, 2], 16);
    });
}

#[test]
fn imported_memory_is_shared_and_released_after_its_last_command() {
    on_each_setup(|device| {
        let layout = alloc::Layout::from_size_align(1 << 16, 1 << 16).unwrap();
        // SAFETY: the memory is freed only after the buffer has been released.
        unsafe {
            let memory = alloc::alloc_zeroed(layout);
            assert!(device.import(memory.add(4), 100).is_err());
            let imported = device.import(memory.add(128), 5000);
            assert_eq!(imported.is_ok(), device.description().features.contains(Features::HOST_POINTER_IMPORT));
            if let Ok(buffer) = imported {
                let (sender, released) = mpsc::channel();
                buffer.on_release(move || sender.send(()).unwrap());
                device.stream().record().fill(&buffer, 1, 4999, &[7]).unwrap();
                drop(buffer);
                released.recv().unwrap();
                assert_eq!([128, 129, 5127, 5128].map(|at| memory.add(at).read()), [0, 7, 7, 0]);
            }
            alloc::dealloc(memory, layout);
        }
    });
}
