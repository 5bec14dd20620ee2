//! Launches, waits between streams, host steps, errors and timestamps.

use std::sync::mpsc;

use scoria_vk_backend::*;

use crate::{assemble, download, on_each_setup, upload};

const WORDS: usize = 1024;

/// Two buffers of zeros, and a pipeline that turns each `x` of one into `3x + 1` in the other.
struct Chain {
    pipeline: Pipeline,
    buffers: [Buffer; 2],
    steps: usize,
}

impl Chain {
    fn new(device: &Device, stream: &Stream) -> Self {
        let spirv = &assemble(include_str!("shaders/step.spvasm"));
        let description = PipelineDescription {
            spirv,
            entry_point: "main",
            constants: &[(7, 3)],
            push_constant_bytes: 16,
            bindings: &[],
        };
        let buffers = [(); 2].map(|()| upload(stream, &[0; 4 * WORDS]));
        Self { pipeline: device.pipeline(&description).unwrap(), buffers, steps: 0 }
    }

    fn step(&mut self, recorder: &mut Recorder<'_>) {
        let [source, target] = [self.steps, self.steps + 1].map(|step| self.buffers[step % 2].clone());
        let dispatch = Dispatch {
            pipeline: &self.pipeline,
            push_constants: &[source.address().to_ne_bytes(), target.address().to_ne_bytes()].concat(),
            groups: [WORDS as u32 / 16, 1, 1],
            buffers: &[(source, Access::Read), (target, Access::Write)],
            descriptors: &[],
            touches_everything: false,
        };
        recorder.dispatch(&dispatch).unwrap();
        self.steps += 1;
    }

    fn check(&self, stream: &Stream) {
        let expected = (0..self.steps).fold(0u32, |value, _| value.wrapping_mul(3).wrapping_add(1));
        assert!(download(stream, &self.buffers[self.steps % 2]) == expected.to_ne_bytes().repeat(WORDS));
    }
}

#[test]
fn dependent_launches_run_in_order_across_batches() {
    on_each_setup(|device| {
        let stream = device.stream();
        let mut chain = Chain::new(device, &stream);
        (0..500).for_each(|_| chain.step(&mut stream.record()));
        chain.check(&stream);
    });
}

#[test]
fn a_chain_passes_between_streams_with_and_without_host_steps() {
    on_each_setup(|device| {
        let streams = [(); 5].map(|()| device.stream());
        let mut chain = Chain::new(device, &streams[0]);
        let mut last = streams[0].record().finish();
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..200 {
            let mut recorder = streams[random.usize(..5)].record();
            recorder.wait_for(&last).unwrap();
            match random.u8(..8) {
                0 => recorder.after(|| ()).unwrap(),
                1 => (),
                _ => chain.step(&mut recorder),
            }
            last = recorder.finish();
        }
        streams[0].record().wait_for(&last).unwrap();
        chain.check(&streams[0]);
    });
}

#[test]
fn work_completes_and_notifies_in_order_without_a_flush_or_a_wait() {
    on_each_setup(|device| {
        let stream = device.stream();
        let mut chain = Chain::new(device, &stream);
        let (sender, receiver) = mpsc::channel();
        for index in 0..100 {
            let mut recorder = stream.record();
            chain.step(&mut recorder);
            let sender = sender.clone();
            recorder.finish().on_complete(move |outcome| sender.send((index, outcome)).unwrap());
        }
        drop((stream, sender));
        assert_eq!(Vec::from_iter(receiver), Vec::from_iter((0..100).map(|index| (index, Ok(())))));
        chain.check(&device.stream());
    });
}

#[test]
fn a_host_task_holds_its_dependents_and_its_failure_reaches_only_them() {
    on_each_setup(|device| {
        let [failing, dependent, unrelated] = [(); 3].map(|()| device.stream());
        let buffer = upload(&unrelated, &[1; 8]);
        let (release, gate) = mpsc::channel();
        let mut recorder = failing.record();
        recorder.host_task(move || gate.recv().unwrap()).unwrap();
        let task = recorder.finish();

        let mut recorder = dependent.record();
        recorder.wait_for(&task).unwrap();
        recorder.fill(&buffer, 0, 8, &[2]).unwrap();
        let fill = recorder.finish();
        assert_eq!(download(&unrelated, &buffer), [1; 8]);
        assert_eq!(fill.status(), None);

        release.send(Err(Error::OutOfHostMemory)).unwrap();
        assert_eq!(fill.wait(), Err(Error::OutOfHostMemory));
        assert_eq!(dependent.finish(), Err(Error::OutOfHostMemory));
        assert_eq!(download(&unrelated, &buffer), [1; 8]);
    });
}

#[test]
fn a_failed_wait_spares_the_commands_before_it() {
    on_each_setup(|device| {
        let [failing, dependent] = [(); 2].map(|()| device.stream());
        let (open_first, first_gate) = mpsc::channel();
        let (open_second, second_gate) = mpsc::channel();
        failing.record().host_task(move || first_gate.recv().unwrap()).unwrap();
        let task = failing.record().finish();
        dependent.record().after(move || second_gate.recv().unwrap()).unwrap();
        let before = dependent.record().finish();
        dependent.record().wait_for(&task).unwrap();

        open_first.send(Err(Error::OutOfHostMemory)).unwrap();
        assert_eq!(task.wait(), Err(Error::OutOfHostMemory));
        dependent.flush();
        open_second.send(()).unwrap();
        assert_eq!(dependent.finish(), Err(Error::OutOfHostMemory));
        assert_eq!(before.status(), Some(Ok(())));
    });
}

#[test]
fn threads_share_streams_that_wait_for_each_other() {
    on_each_setup(|device| {
        let streams = [(); 2].map(|()| device.stream());
        std::thread::scope(|scope| {
            for first in 0..4 {
                let streams = &streams;
                scope.spawn(move || {
                    let mut chain = Chain::new(device, &streams[first % 2]);
                    for turn in first..first + 40 {
                        let (stream, point) = (&streams[(turn + 1) % 2], streams[turn % 2].record().finish());
                        let mut recorder = stream.record();
                        recorder.wait_for(&point).unwrap();
                        chain.step(&mut recorder);
                        drop(recorder);
                        if turn % 8 == 7 {
                            chain.check(stream);
                        }
                    }
                });
            }
        });
        streams.iter().for_each(|stream| stream.finish().unwrap());
    });
}

#[test]
fn timestamps_rise_from_the_time_of_recording() {
    on_each_setup(|device| {
        let stream = device.stream();
        let mut chain = Chain::new(device, &stream);
        let before = host_time();
        let mut timestamps = Vec::new();
        for _ in 0..2 {
            let mut recorder = stream.record();
            for _ in 0..100 {
                timestamps.push(recorder.timestamp().unwrap());
                chain.step(&mut recorder);
                timestamps.push(recorder.timestamp().unwrap());
            }
        }
        chain.check(&stream);
        let times = Vec::from_iter(timestamps.iter().map(|timestamp| timestamp.nanoseconds().unwrap()));
        assert!(times.is_sorted() && before <= times[0] && times[0] < times[399], "{before}, {times:?}");
    });
}
