//! Events, and the order of commands within and between queues.

use std::ffi::c_void;
use std::slice::from_ref;

use crate::prelude::*;

fn out_of_order(fixture: &Fixture) -> Queue {
    Queue::new(&fixture.context, fixture.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE).unwrap()
}

#[test]
fn a_user_event_holds_its_commands_and_those_behind_them() {
    let fixture = Fixture::new();
    let (buffer, gate) = (fixture.buffer(&[0u32; 2]), Event::user(&fixture.context).unwrap());
    fixture.queue.fill(&buffer, 1u32, 0, 8, from_ref(&gate)).unwrap();
    let behind = fixture.queue.fill(&buffer, 2u32, 4, 4, &[]).unwrap();
    fixture.queue.flush().unwrap();
    assert_eq!(Queue::new(&fixture.context, fixture.device, 0).unwrap().read::<u32>(&buffer).unwrap(), [0, 0]);
    assert_eq!((gate.status(), behind.status()), (Ok(CL_SUBMITTED), Ok(CL_QUEUED)));
    assert_eq!(refusal(gate.set_status(CL_RUNNING)), CL_INVALID_VALUE);
    assert_eq!(refusal(behind.set_status(CL_COMPLETE)), CL_INVALID_EVENT);
    gate.set_status(CL_COMPLETE).unwrap();
    assert_eq!(refusal(gate.set_status(CL_COMPLETE)), CL_INVALID_OPERATION);
    assert_eq!(fixture.read::<u32>(&buffer), [1, 2]);
    assert_eq!(behind.status(), Ok(CL_COMPLETE));
}

#[test]
fn an_out_of_order_queue_passes_a_held_command_until_a_barrier() {
    let fixture = Fixture::new();
    let (queue, buffer, gate) =
        (out_of_order(&fixture), fixture.buffer(&[0u32; 2]), Event::user(&fixture.context).unwrap());
    queue.fill(&buffer, 1u32, 0, 4, from_ref(&gate)).unwrap();
    let marker = queue.marker(&[]).unwrap();
    queue.fill(&buffer, 2u32, 4, 4, &[]).unwrap().wait().unwrap();
    enqueue!(clEnqueueBarrierWithWaitList(queue.raw()), &[]).unwrap();
    let behind = queue.copy((&buffer, 0), (&buffer, 4), 4, &[]).unwrap();
    assert_eq!((marker.status(), behind.status()), (Ok(CL_QUEUED), Ok(CL_QUEUED)));
    assert_eq!(fixture.read::<u32>(&buffer), [0, 2]);
    gate.set_status(CL_COMPLETE).unwrap();
    queue.finish().unwrap();
    assert_eq!(fixture.read::<u32>(&buffer), [1, 1]);
}

/// The writes are large enough to be copied by the host, beside the device's work.
#[test]
fn barriers_and_markers_cover_every_stream_of_an_out_of_order_queue() {
    const SIZE: usize = 4 << 20;
    let fixture = Fixture::new();
    let (queue, bytes) = (out_of_order(&fixture), random_bytes(1, SIZE));
    let [first, second] = [(); 2].map(|()| Memory::buffer(&fixture.context, 0, 4 * SIZE).unwrap());
    let writes: Vec<_> = (0..4).map(|part| start_write(&queue, &first, part * SIZE, &bytes, &[])).collect();
    enqueue!(clEnqueueBarrierWithWaitList(queue.raw()), &[]).unwrap();
    let copy = |part| queue.copy((&first, (3 - part) * SIZE), (&second, part * SIZE), SIZE, &[]).unwrap();
    let copies: Vec<_> = (0..4).map(copy).collect();
    queue.marker(&[]).unwrap().wait().unwrap();
    assert!(writes.iter().chain(&copies).all(|event| event.status() == Ok(CL_COMPLETE)));
    assert!(fixture.read::<u8>(&second) == bytes.repeat(4));
}

#[test]
fn an_event_of_another_queue_is_complete_once_its_dependant_is() {
    let fixture = Fixture::new();
    let (other, buffer) = (out_of_order(&fixture), Memory::buffer(&fixture.context, 0, 1 << 20).unwrap());
    for _ in 0..100 {
        let filled = other.fill(&buffer, 0u32, 0, 1 << 20, &[]).unwrap();
        fixture.queue.marker(from_ref(&filled)).unwrap().wait().unwrap();
        assert_eq!(filled.status(), Ok(CL_COMPLETE));
    }
}

#[test]
fn an_error_reaches_dependants_and_no_others() {
    let fixture = Fixture::new();
    let (queue, buffer, gate) =
        (out_of_order(&fixture), fixture.buffer(&[0u32; 3]), Event::user(&fixture.context).unwrap());
    let direct = queue.fill(&buffer, 1u32, 0, 4, from_ref(&gate)).unwrap();
    let indirect = fixture.queue.fill(&buffer, 2u32, 4, 4, from_ref(&direct)).unwrap();
    queue.fill(&buffer, 3u32, 8, 4, &[]).unwrap().wait().unwrap();
    gate.set_status(-77).unwrap();
    assert_eq!(refusal(indirect.wait()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert!(gate.status() == Ok(-77) && direct.status().unwrap() < 0 && indirect.status().unwrap() < 0);
    let mut word = 0u32;
    let read = enqueue!(clEnqueueReadBuffer(queue.raw(), buffer.raw(), CL_TRUE, 0, 4, (&raw mut word).cast()), &[gate]);
    assert_eq!(read, Err(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST));
    assert_eq!(fixture.read::<u32>(&buffer), [0, 0, 3]);
}

#[test]
fn releasing_an_unset_user_event_does_not_hang_the_queue() {
    let fixture = Fixture::new();
    let marker = fixture.queue.marker(&[Event::user(&fixture.context).unwrap()]).unwrap();
    fixture.queue.finish().unwrap();
    assert!(marker.status().unwrap() < 0);
}

#[test]
fn a_long_held_chain_needs_no_deep_stack() {
    let fixture = Fixture::new();
    let gate = Event::user(&fixture.context).unwrap();
    let last = (0..50_000).fold(gate.clone(), |earlier, _| fixture.queue.marker(&[earlier]).unwrap());
    let small = std::thread::Builder::new().stack_size(256 << 10);
    small.spawn(move || gate.set_status(CL_COMPLETE)).unwrap().join().unwrap().unwrap();
    assert_eq!(last.wait(), Ok(()));
}

#[test]
fn a_bad_wait_list_is_refused() {
    let queue = Fixture::new().queue;
    let (queue, event) = (queue.raw(), queue.marker(&[]).unwrap());
    for (count, list) in [(1, null()), (0, &event.raw() as *const cl_event), (1, &queue), (1, &null_mut())] {
        assert_eq!(call!(clEnqueueMarkerWithWaitList(queue, count, list, null_mut())), CL_INVALID_EVENT_WAIT_LIST);
    }
}

#[test]
fn callbacks_come_for_each_status_before_or_after_it_is_reached() {
    let (fixture, reports) = (Fixture::new(), Reports::new());
    for outcome in [CL_COMPLETE, -5] {
        let gate = Event::user(&fixture.context).unwrap();
        let event = fixture.queue.fill(&fixture.buffer(&[0]), 1, 0, 4, from_ref(&gate)).unwrap();
        let observe = |status| call!(clSetEventCallback(event.raw(), status, Some(report_status), reports.data(0)));
        assert_eq!([CL_SUBMITTED, CL_RUNNING, CL_COMPLETE].map(observe), [CL_SUCCESS; 3]);
        assert!(reports.received.try_recv().is_err());
        gate.set_status(outcome).unwrap();
        let mut statuses = vec![reports.next(), reports.next(), reports.next()];
        assert_eq!(observe(CL_COMPLETE), CL_SUCCESS);
        statuses.push(reports.next());
        match outcome {
            CL_COMPLETE => assert_eq!(statuses, [CL_SUBMITTED, CL_RUNNING, CL_COMPLETE, CL_COMPLETE]),
            _ => assert!(statuses.iter().all(|&status| status < 0), "{statuses:?}"),
        }
    }
}

#[test]
fn a_callback_may_call_opencl() {
    extern "C" fn open_gate(_: cl_event, _: cl_int, gate: *mut c_void) {
        call!(clSetUserEventStatus(gate, CL_COMPLETE));
    }
    let fixture = Fixture::new();
    let (buffer, gate) = (fixture.buffer(&[0u32; 2]), Event::user(&fixture.context).unwrap());
    let first = fixture.queue.fill(&buffer, 4u32, 0, 4, &[]).unwrap();
    fixture.queue.copy((&buffer, 0), (&buffer, 4), 4, from_ref(&gate)).unwrap();
    assert_eq!(call!(clSetEventCallback(first.raw(), CL_COMPLETE, Some(open_gate), gate.raw())), CL_SUCCESS);
    assert_eq!(fixture.read::<u32>(&buffer), [4, 4]);
}

#[test]
fn profiling_times_are_in_order_and_on_the_devices_timer() {
    let fixture = Fixture::new();
    let queue = Queue::new(&fixture.context, fixture.device, CL_QUEUE_PROFILING_ENABLE).unwrap();
    let (buffer, gate) =
        (Memory::buffer(&fixture.context, 0, 1 << 20).unwrap(), Event::user(&fixture.context).unwrap());
    let (mut before, mut host) = (0, 0);
    assert_eq!(call!(clGetDeviceAndHostTimer(fixture.device.raw(), &raw mut before, &raw mut host)), CL_SUCCESS);
    let events = [1u8, 2].map(|value| queue.fill(&buffer, value, 0, 1 << 20, from_ref(&gate)).unwrap());
    assert_eq!(refusal(events[0].duration()), CL_PROFILING_INFO_NOT_AVAILABLE);
    gate.set_status(CL_COMPLETE).unwrap();
    queue.finish().unwrap();
    let times = |event: &Event| -> Vec<_> {
        (CL_PROFILING_COMMAND_QUEUED..=CL_PROFILING_COMMAND_COMPLETE)
            .map(|name| event.timestamp(name).unwrap())
            .collect()
    };
    let [first, second] = events.each_ref().map(times);
    assert!(before <= first[0] && first.is_sorted() && second.is_sorted(), "{before} {first:?} {second:?}");
    assert!(first[2] < first[3] && first[3] <= second[2], "{first:?} {second:?}");

    let unprofiled = fixture.queue.marker(&[]).unwrap();
    unprofiled.wait().unwrap();
    assert_eq!(refusal(unprofiled.duration()), CL_PROFILING_INFO_NOT_AVAILABLE);
}
