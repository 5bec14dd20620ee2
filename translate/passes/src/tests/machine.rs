//! Runs one work-item of a kernel without calls.

use std::collections::BTreeMap;

use scoria_ir::{Body, Edge, Id, IdMap, Op, Terminator, Value};

use crate::evaluate::evaluate;

/// Slots lie below this address, and buffers above it.
const SLOTS_END: u64 = 1 << 32;

const MAX_BLOCKS: usize = 1_000_000;

type Lanes = [u64; 4];

struct Machine<'a> {
    body: &'a Body,
    values: IdMap<Value, Lanes>,
    memory: BTreeMap<u64, u8>,
}

/// What lies at an address until it is written.
fn initial(address: u64) -> u8 {
    (address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8
}

/// The bytes of buffers that the kernel changed, or what it did wrong.
pub fn run(body: &Body, arguments: &[u64]) -> Result<BTreeMap<u64, u8>, String> {
    let mut machine = Machine { body, values: IdMap::default(), memory: BTreeMap::new() };
    let (mut block, mut arguments) = (body.entry, arguments.iter().map(|&bits| [bits; 4]).collect::<Vec<_>>());
    for _ in 0..MAX_BLOCKS {
        body[block].params.iter().zip(arguments).for_each(|(&param, lanes)| machine.values[param] = lanes);
        for &value in &body[block].instructions {
            machine.values[value] = machine.execute(value).ok_or_else(|| format!("{value} is misaligned"))?;
        }
        let edge: &Edge = match &body[block].terminator {
            Terminator::Jump(edge) => edge,
            Terminator::Branch { condition, edges } => &edges[usize::from(machine.get(*condition)[0] == 0)],
            Terminator::Return(_) => {
                machine.memory.retain(|&address, byte| address >= SLOTS_END && *byte != initial(address));
                return Ok(machine.memory);
            }
            other => return Err(format!("{block} ends in {other:?}")),
        };
        (block, arguments) = (edge.block, edge.args.iter().map(|&arg| machine.get(arg)).collect());
    }
    Err("the kernel does not end".into())
}

impl Machine<'_> {
    fn get(&self, value: Value) -> Lanes {
        match self.body[value].op {
            Op::Const(bits) => [bits; 4],
            Op::SlotAddress(slot) => [(slot.index() as u64 + 1) << 12; 4],
            _ => self.values[value],
        }
    }

    fn execute(&mut self, value: Value) -> Option<Lanes> {
        let (instruction, ty) = (&self.body[value], self.body.ty(value));
        let args: Vec<Lanes> = instruction.args.iter().map(|&arg| self.get(arg)).collect();
        let scalars: Vec<u64> = args.iter().map(|lanes| lanes[0]).collect();
        let mut result = [0; 4];
        match instruction.op {
            Op::Alu(alu, _) => {
                result[0] = evaluate(alu, ty, self.body.ty(instruction.args[0]), &scalars).unwrap_or_default();
            }
            Op::Offset => result[0] = scalars[0].wrapping_add(scalars[1]),
            Op::Build => result[..scalars.len()].copy_from_slice(&scalars),
            Op::Extract => result[0] = args[0][scalars[1] as usize],
            Op::Load(access) | Op::Store(access) => {
                let ty = instruction.args.get(1).map_or(ty, |&stored| self.body.ty(stored));
                for (index, address) in (scalars[0]..).take(ty.bytes() as usize).enumerate() {
                    let width = ty.element().bytes() as usize;
                    let (lane, shift) = (index / width, index % width * 8);
                    let byte = self.memory.entry(address).or_insert(initial(address));
                    match args.get(1) {
                        Some(stored) => *byte = (stored[lane] >> shift) as u8,
                        None => result[lane] |= u64::from(*byte) << shift,
                    }
                }
                return scalars[0].is_multiple_of(access.align.into()).then_some(result);
            }
            _ => {}
        }
        Some(result)
    }
}
