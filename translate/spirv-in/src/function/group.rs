//! The instructions of work-groups and sub-groups, and the others that are an extension's function in OpenCL C.

use scoria_ir::{self as ir, Alu, Value};
use spirv::{GroupOperation, Op, Scope};

use super::{Operand, Outcome, Translator};
use crate::Result;
use crate::binary::Instruction;
use crate::types::Type;

/// The end of the function's name, and whether its integers are signed.
#[rustfmt::skip]
fn operation(op: Op) -> Option<(&'static str, bool)> {
    Some(match op {
        Op::GroupIAdd | Op::GroupFAdd | Op::GroupNonUniformIAdd | Op::GroupNonUniformFAdd => ("add", false),
        Op::GroupNonUniformIMul | Op::GroupNonUniformFMul => ("mul", false),
        Op::GroupUMin | Op::GroupFMin | Op::GroupNonUniformUMin | Op::GroupNonUniformFMin => ("min", false),
        Op::GroupUMax | Op::GroupFMax | Op::GroupNonUniformUMax | Op::GroupNonUniformFMax => ("max", false),
        Op::GroupSMin | Op::GroupNonUniformSMin => ("min", true),
        Op::GroupSMax | Op::GroupNonUniformSMax => ("max", true),
        Op::GroupNonUniformBitwiseAnd => ("and", false),
        Op::GroupNonUniformBitwiseOr => ("or", false),
        Op::GroupNonUniformBitwiseXor => ("xor", false),
        Op::GroupNonUniformLogicalAnd => ("logical_and", false),
        Op::GroupNonUniformLogicalOr => ("logical_or", false),
        Op::GroupNonUniformLogicalXor => ("logical_xor", false),
        Op::GroupNonUniformBallotBitCount => ("", false),
        _ => return None,
    })
}

/// What follows `work_group_` or `sub_group_`, for an instruction without a group operation.
fn plain(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::GroupAll => "all",
        Op::GroupAny => "any",
        Op::GroupBroadcast => "broadcast",
        Op::GroupNonUniformElect => "elect",
        Op::GroupNonUniformAll => "non_uniform_all",
        Op::GroupNonUniformAny => "non_uniform_any",
        Op::GroupNonUniformAllEqual => "non_uniform_all_equal",
        Op::GroupNonUniformBroadcast => "non_uniform_broadcast",
        Op::GroupNonUniformBroadcastFirst => "broadcast_first",
        Op::GroupNonUniformBallot => "ballot",
        Op::GroupNonUniformInverseBallot => "inverse_ballot",
        Op::GroupNonUniformBallotBitExtract => "ballot_bit_extract",
        Op::GroupNonUniformBallotFindLSB => "ballot_find_lsb",
        Op::GroupNonUniformBallotFindMSB => "ballot_find_msb",
        Op::GroupNonUniformShuffle => "shuffle",
        Op::GroupNonUniformShuffleXor => "shuffle_xor",
        Op::GroupNonUniformShuffleUp => "shuffle_up",
        Op::GroupNonUniformShuffleDown => "shuffle_down",
        Op::GroupNonUniformRotateKHR => "rotate",
        _ => return None,
    })
}

fn scan_name(op: Op, operation: &str, scan: GroupOperation) -> Result<String> {
    let names = match scan {
        GroupOperation::Reduce => ["reduce", "bit_count"],
        GroupOperation::InclusiveScan => ["scan_inclusive", "inclusive_scan"],
        GroupOperation::ExclusiveScan => ["scan_exclusive", "exclusive_scan"],
        GroupOperation::ClusteredReduce => return Ok(format!("clustered_reduce_{operation}")),
        _ => fail!("the group operation {scan:?} is not supported"),
    };
    Ok(match op {
        Op::GroupNonUniformBallotBitCount => format!("ballot_{}", names[1]),
        _ if op > Op::GroupNonUniformElect => format!("non_uniform_{}_{operation}", names[0]),
        _ => format!("{}_{operation}", names[0]),
    })
}

impl Translator<'_, '_> {
    /// Whether the instruction is for a sub-group, and not for a work-group.
    pub(super) fn is_for_subgroup(&self, instruction: &mut Instruction<'_>) -> Result<bool> {
        match self.unit.integer(instruction.word()?).and_then(|scope| Scope::from_u32(scope as u32)) {
            Some(Scope::Workgroup) => Ok(false),
            Some(Scope::Subgroup) => Ok(true),
            _ => fail!("only a work-group or a sub-group can take part"),
        }
    }

    pub(super) fn group(&mut self, outcome: &Outcome, mut instruction: Instruction<'_>) -> Result<Option<Value>> {
        let (op, ty) = (instruction.op, outcome.ty.ir);
        if plain(op).is_none() && operation(op).is_none() {
            return Ok(None);
        }
        let of_subgroup = self.is_for_subgroup(&mut instruction)?;
        let (name, signed) = match operation(op) {
            Some((operation, signed)) => {
                (scan_name(op, operation, instruction.enumerant("group operation", GroupOperation::from_u32)?)?, signed)
            }
            None if op == Op::GroupNonUniformRotateKHR && instruction.operands.len() > 2 => {
                ("clustered_rotate".into(), false)
            }
            None => (plain(op).unwrap_or_default().into(), false),
        };
        let operands = self.rest(instruction)?;
        let (first, positions) = operands.split_at(operands.len().min(1));
        // OpenCL C has `int` for a boolean, and one argument for each dimension of a position.
        let mut args = Vec::new();
        for operand in first {
            args.push(if operand.ty.ir.is_bool() {
                self.integer_operand(operand.value, ir::Type::I32)
            } else {
                operand.clone()
            });
        }
        for position in self.lanes(positions) {
            args.push(self.integer_operand(position, if of_subgroup { ir::Type::I32 } else { ir::Type::I64 }));
        }
        let name = format!("{}_group_{name}", if of_subgroup { "sub" } else { "work" });
        let value = self.builtin(&name, if ty.is_bool() { ir::Type::I32 } else { ty }, &args, signed)?;
        Ok(Some(if ty.is_bool() { self.builder.alu_constant(Alu::Ne, value, 0) } else { value }))
    }

    pub(super) fn bit_fields(&mut self, outcome: &Outcome, mut instruction: Instruction<'_>) -> Result<Option<Value>> {
        let ty = outcome.ty.ir;
        // With the number of operands that are not 32-bit integers in OpenCL C.
        let (name, leading) = match instruction.op {
            Op::BitReverse => ("bit_reverse", 1),
            Op::BitFieldInsert => ("bitfield_insert", 2),
            Op::BitFieldSExtract => ("bitfield_extract_signed", 1),
            Op::BitFieldUExtract => ("bitfield_extract_unsigned", 1),
            Op::SDot => ("dot_4x8packed_ss_int", 0),
            Op::UDot => ("dot_4x8packed_uu_uint", 0),
            Op::SUDot => ("dot_4x8packed_su_int", 0),
            Op::SDotAccSat => ("dot_acc_sat_4x8packed_ss_int", 0),
            Op::UDotAccSat => ("dot_acc_sat_4x8packed_uu_uint", 0),
            Op::SUDotAccSat => ("dot_acc_sat_4x8packed_su_int", 0),
            _ => return Ok(None),
        };
        if leading == 0 {
            // The format of packed vectors may follow, and there is only one.
            let count = if name.contains("acc_sat") { 3 } else { 2 };
            instruction.operands = instruction.operands.get(..count).ok_or("it lacks an operand")?;
        }
        let mut args = self.rest(instruction)?;
        for arg in args.iter_mut().skip(leading) {
            let packed = if arg.ty.ir.is_vector() {
                self.builder.push(Alu::Bitcast, ir::Type::I32, &[arg.value])
            } else {
                arg.value
            };
            *arg = self.integer_operand(packed, ir::Type::I32);
        }
        self.builtin(name, ty, &args, false).map(Some)
    }

    fn integer_operand(&mut self, value: Value, ty: ir::Type) -> Operand {
        Operand { value: self.builder.resize(ty, value, false), ty: Type::plain(ty) }
    }
}
