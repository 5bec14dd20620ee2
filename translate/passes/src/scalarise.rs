//! Splits vectors into their lanes.
//!
//! Afterwards a vector exists only where it enters or leaves the function's arithmetic: as a parameter of the function
//! or the result of a call or an image operation, whose lanes are extracted, and as an operand of one of those, of
//! `Printf` or of a return, which is built on the spot. Accesses are split too, and [`crate::widen`] joins them again.

use scoria_ir::{Access, Alu, Args, Body, Builder, IdMap, Instruction, Op, Terminator, Type, Value};

use crate::analysis::alignment_at;
use crate::bits::assemble;

pub fn run(body: &mut Body) {
    if !body.values.values().any(|instruction| instruction.ty.is_vector()) {
        return;
    }
    let order = body.reverse_postorder();
    let mut lanes = Lanes::default();
    for &block in &order[1..] {
        for param in std::mem::take(&mut body[block].params) {
            let ty = body.ty(param);
            if ty.is_vector() {
                lanes.0[param] = (0..ty.lanes).map(|_| body.add_param(block, ty.element())).collect();
            } else {
                body[block].params.push(param);
            }
        }
    }
    let mut replacements = scoria_ir::Replacements::default();
    for &block in &order {
        let instructions = std::mem::take(&mut body[block].instructions);
        let mut terminator = std::mem::take(&mut body[block].terminator);
        let mut builder = Builder::new(body, block);
        for param in builder.body[block].params.clone() {
            lanes.extract(&mut builder, param);
        }
        for value in instructions {
            let instruction = builder.body[value].clone();
            builder.position = instruction.position;
            let has_vector = instruction.args.iter().chain([&value]).any(|&value| builder.ty(value).is_vector());
            match has_vector.then(|| lanes.split(&mut builder, &instruction)).flatten() {
                Some(parts) if instruction.ty.is_vector() => lanes.0[value] = parts,
                Some(parts) => parts.iter().for_each(|&scalar| replacements.set(value, scalar)),
                None => {
                    builder.body[value].args =
                        instruction.args.iter().map(|&arg| lanes.build(&mut builder, arg)).collect();
                    builder.body[block].instructions.push(value);
                    lanes.extract(&mut builder, value);
                }
            }
        }
        for edge in terminator.edges_mut() {
            edge.args = edge.args.iter().flat_map(|&arg| lanes.of(&mut builder, arg)).collect();
        }
        if let Terminator::Return(Some(result)) = &mut terminator {
            *result = lanes.build(&mut builder, *result);
        }
        builder.terminate(terminator);
    }
    replacements.apply(body);
}

#[derive(Default)]
struct Lanes(IdMap<Value, Args>);

impl Lanes {
    /// A scalar is its own only lane.
    fn of(&self, builder: &mut Builder<'_>, value: Value) -> Args {
        let Instruction { op, ty, .. } = builder.body[value];
        if !ty.is_vector() {
            Args::from_elem(value, 1)
        } else if op.is_floating() {
            Args::from_elem(builder.body.floating(op, ty.element()), ty.lanes.into())
        } else {
            self.0[value].clone()
        }
    }

    fn build(&self, builder: &mut Builder<'_>, value: Value) -> Value {
        let lanes = self.of(builder, value);
        builder.build(&lanes)
    }

    fn extract(&mut self, builder: &mut Builder<'_>, value: Value) {
        let ty = builder.ty(value);
        if ty.is_vector() {
            self.0[value] = (0..ty.lanes).map(|lane| builder.extract(value, lane)).collect();
        }
    }

    /// The lanes of the result, unless the instruction has to keep its vectors.
    fn split(&self, builder: &mut Builder<'_>, instruction: &Instruction) -> Option<Args> {
        let Instruction { op, ty, ref args, .. } = *instruction;
        let operands: Vec<Args> = args.iter().map(|&arg| self.of(builder, arg)).collect();
        let (element, lanes) = (ty.element(), 0..usize::from(ty.lanes));
        let position = |ty: Type, lane: usize| lane as i64 * i64::from(ty.element().bytes());
        let lane_access = |builder: &mut Builder<'_>, access: Access, offset: i64| {
            let align = alignment_at(access.align, offset as u64);
            (builder.offset_constant(args[0], offset), Access { align, ..access })
        };
        // Keeps `current` unless the index names the lane.
        let at_lane = |builder: &mut Builder<'_>, lane: usize, chosen: Value, current: Value| {
            if let Some(index) = builder.body.as_constant(args[1]) {
                return if index == lane as u64 { chosen } else { current };
            }
            let is_named = builder.alu_constant(Alu::Eq, args[1], lane as u64);
            builder.select(is_named, chosen, current)
        };
        Some(match op {
            Op::Alu(Alu::Bitcast, _) => {
                let from = builder.ty(args[0]);
                let parts: Vec<_> =
                    operands[0].iter().enumerate().map(|(lane, &part)| (position(from, lane), part)).collect();
                lanes.map(|lane| assemble(builder, element, position(ty, lane), &parts)).collect()
            }
            Op::Alu(..) => {
                let lane_of =
                    |lane: usize| operands.iter().map(|operand| operand[lane % operand.len()]).collect::<Args>();
                lanes.map(|lane| builder.push(op, element, &lane_of(lane))).collect()
            }
            Op::Build => args.clone(),
            Op::Extract => {
                let others = operands[0].iter().enumerate().skip(1);
                let result =
                    others.fold(operands[0][0], |current, (lane, &chosen)| at_lane(builder, lane, chosen, current));
                Args::from_elem(result, 1)
            }
            Op::Insert => lanes.map(|lane| at_lane(builder, lane, args[2], operands[0][lane])).collect(),
            Op::Load(access) => lanes
                .map(|lane| {
                    let (pointer, access) = lane_access(builder, access, position(ty, lane));
                    builder.load(element, pointer, access)
                })
                .collect(),
            Op::Store(access) => {
                for (lane, &part) in operands[1].iter().enumerate() {
                    let (pointer, access) = lane_access(builder, access, position(builder.ty(part), lane));
                    builder.store(pointer, part, access);
                }
                Args::new()
            }
            _ => return None,
        })
    }
}
