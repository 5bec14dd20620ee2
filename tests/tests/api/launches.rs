//! Index spaces, and arguments on their way to the device.

use crate::prelude::*;

/// Counts the visits of each work-item. With `GROUPS` it finds its place through its work-group.
const VISIT: &str = "
    #ifdef GROUPS
    #define PLACE(axis) (get_group_id(axis) * get_local_size(axis) + get_local_id(axis))
    #else
    #define PLACE(axis) (get_global_id(axis) - get_global_offset(axis))
    #endif
    kernel void visit(global uint *visits, ulong first_id) {
        size_t place = PLACE(0) + get_global_size(0) * (PLACE(1) + get_global_size(1) * PLACE(2));
        visits[place] += get_global_id(0) - PLACE(0) == first_id ? 1 : 100;
    }";

#[test]
fn each_work_item_of_any_grid_runs_once() {
    let fixture = Fixture::new();
    // A size, a first global id, and a local size. The last two grids pass Vulkan's least limit on groups.
    let grids: [(&[usize], usize, &[usize]); 7] = [
        (&[1], 0, &[]),
        (&[10_007], 0, &[]),
        (&[31, 17, 5], 0, &[]),
        (&[64, 6], 1000, &[16, 3]),
        (&[97], (1 << 32) - 50, &[]),
        (&[70_001], 3, &[1]),
        (&[2, 66_000], 0, &[2, 1]),
    ];
    for options in ["", "-DGROUPS"] {
        let kernel = Program::built(&fixture.context, VISIT, options).unwrap().kernel("visit").unwrap();
        for (size, first_id, local) in grids {
            let count = size.iter().product::<usize>();
            let visits = fixture.buffer(&vec![0u32; count + 512]);
            let grid = Grid::new(size).offset(&[first_id]);
            kernel.set_all(&[&visits, &(first_id as u64)]).unwrap();
            fixture.queue.launch(&kernel, if local.is_empty() { grid } else { grid.local(local) }).unwrap();
            let visits = fixture.read::<u32>(&visits);
            let wrong = visits.iter().enumerate().find(|&(place, &visits)| visits != u32::from(place < count));
            assert_eq!(wrong, None, "{size:?} from {first_id} {options}");
        }
    }
}

#[test]
fn bad_grids_are_refused_and_an_empty_one_does_nothing() {
    let fixture = Fixture::new();
    let (kernel, visits) = (fixture.kernel(VISIT, "visit"), fixture.buffer(&[0u32; 64]));
    kernel.set_all(&[&visits, &0u64]).unwrap();
    let cases = [
        (Grid::new(&[]), CL_INVALID_WORK_DIMENSION),
        (Grid::new(&[10]).local(&[3]), CL_INVALID_WORK_GROUP_SIZE),
        (Grid::new(&[10]).local(&[0]), CL_INVALID_WORK_GROUP_SIZE),
        (Grid::new(&[256, 256]).local(&[256, 256]), CL_INVALID_WORK_GROUP_SIZE),
        (Grid::new(&[10]).offset(&[usize::MAX]), CL_INVALID_GLOBAL_OFFSET),
        (Grid::new(&[usize::MAX, 2]), CL_INVALID_GLOBAL_WORK_SIZE),
    ];
    for (grid, code) in cases {
        assert_eq!(refusal(fixture.queue.launch(&kernel, grid)), code, "{grid:?}");
    }
    fixture.queue.launch_after(&kernel, Grid::new(&[8, 0]), &[]).unwrap().wait().unwrap();
    assert_eq!(fixture.read::<u32>(&visits), [0; 64]);
}

#[test]
fn arguments_beyond_the_push_constants_are_those_at_the_time_of_each_launch() {
    let fixture = Fixture::new();
    let source = "
        typedef struct { uint words[500]; } Table;
        kernel void pick(Table table, uchar row, global uint *out) {
            out[500 * row + get_global_id(0)] = table.words[get_global_id(0)];
        }";
    let (kernel, expected) = (fixture.kernel(source, "pick"), random_bytes(1, 3 * 2000));
    let (out, gate) = (fixture.buffer(&[0u8; 3 * 2000]), Event::user(&fixture.context).unwrap());
    kernel.set(2, &out).unwrap();
    for (table, row) in expected.chunks(2000).zip(0u8..) {
        kernel.set_bytes(0, table).and(kernel.set(1, &row)).unwrap();
        fixture.queue.launch_after(&kernel, Grid::new(&[500]), std::slice::from_ref(&gate)).unwrap();
    }
    drop(kernel);
    gate.set_status(CL_COMPLETE).unwrap();
    assert_eq!(fixture.read::<u8>(&out), expected);
}

#[test]
fn arguments_may_alias_in_one_launch_and_not_in_another() {
    let fixture = Fixture::new();
    let kernel = fixture.kernel("kernel void mix(global int *a, global int *b) { *a = 1; *b = 2; *a += 10; }", "mix");
    let (first, second) = (fixture.buffer(&[0]), fixture.buffer(&[0]));
    for (other, expected) in [(&second, 11), (&first.sub_buffer(0, 4).unwrap(), 12), (&second, 11)] {
        kernel.set_all(&[&first, other]).unwrap();
        enqueue!(clEnqueueTask(fixture.queue.raw(), kernel.raw()), &[]).unwrap();
        assert_eq!(fixture.read::<i32>(&first), [expected]);
    }
}

#[test]
fn a_launch_that_is_spread_over_submissions_is_one_grid() {
    isolated(&[("SCORIA_PROFILE", "minimum")], || {
        let fixture = Fixture::new();
        let source = "kernel void number(global uint *out) {
            uint group = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
            out[(get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0)]
                += group * get_local_size(0) + get_local_id(0);
        }";
        let kernel = fixture.kernel(source, "number");
        for size in [[160_000, 1, 1], [640, 250, 1], [64, 50, 50]] {
            let out = fixture.buffer(&vec![0u32; 160_000]);
            kernel.set(0, &out).unwrap();
            fixture.queue.launch(&kernel, Grid::new(&size).local(&[32, 1, 1])).unwrap();
            assert!(fixture.read::<u32>(&out).into_iter().eq(0..160_000), "{size:?}");
        }
    });
}
