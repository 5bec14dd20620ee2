//! Constant arithmetic. Nodes are folded as they are made, so a constant expression is never a deep tree.

use scoria_ir::Alu;
use scoria_preprocessor::Location;
use smallvec::{SmallVec, smallvec};

use super::Checker;
use crate::tree::{ExpressionId, Node, Operator};
use crate::types::{Kind, Number, Type};

pub type Constants = SmallVec<[u64; 4]>;

impl Checker<'_> {
    pub fn constant(&mut self, ty: Type, bits: u64, location: Location) -> ExpressionId {
        self.node(Node::Constant(bits & self.program.types.ir(ty).mask()), ty, location)
    }

    /// Of a constant that has the same bits in every lane.
    pub fn bits(&self, id: ExpressionId) -> Option<u64> {
        match self.program[id].node {
            Node::Constant(bits) if !self.ty(id).is_error() => Some(bits),
            _ => None,
        }
    }

    pub fn integer_value(&self, id: ExpressionId) -> Option<i128> {
        let ty = self.ty(id);
        Some(ty.number().filter(|_| ty.is_integer())?.integer_value(self.bits(id)?))
    }

    /// The bits of each lane of a constant.
    pub fn constants(&self, id: ExpressionId) -> Option<Constants> {
        let lanes = |id| Some(smallvec![self.bits(id)?; self.ty(id).lanes().into()]);
        match &self.program[id].node {
            Node::Vector(parts) => {
                parts.iter().map(|&part| self.bits(part).filter(|_| !self.ty(part).is_vector())).collect()
            }
            _ => lanes(id),
        }
    }

    pub fn constant_lanes(&mut self, ty: Type, lanes: &[u64], location: Location) -> ExpressionId {
        match ty.number() {
            Some(number) if lanes.iter().any(|&lane| lane != lanes[0]) => {
                let parts = lanes.iter().map(|&bits| self.constant(Type::scalar(number), bits, location)).collect();
                self.node(Node::Vector(parts), ty, location)
            }
            _ => self.constant(ty, lanes[0], location),
        }
    }

    /// Makes a node, or the constant that it gives.
    pub fn folded(&mut self, node: Node, ty: Type, location: Location) -> ExpressionId {
        match self.fold(&node, ty) {
            Some(lanes) => self.constant_lanes(ty, &lanes, location),
            None => self.node(node, ty, location),
        }
    }

    fn fold(&self, node: &Node, ty: Type) -> Option<Constants> {
        // A pointer folds as the number that it is.
        let number = |ty: Type| ty.number().unwrap_or(Number::ULong);
        Some(match *node {
            Node::Convert(operand) if ty.kind != Kind::Void => {
                let (from, to) = (number(self.ty(operand)), number(ty));
                self.constants(operand)?.iter().map(|&bits| convert(from, to, bits)).collect()
            }
            Node::Reinterpret(operand) => {
                let (lanes, size) = (self.constants(operand)?, number(self.ty(operand)).size() as usize);
                let mut bytes: Vec<u8> =
                    lanes.iter().flat_map(|lane| lane.to_le_bytes().into_iter().take(size)).collect();
                bytes.resize(self.program.types.size(ty) as usize, 0);
                lanes_from_bytes(&bytes, number(ty), ty.lanes())
            }
            Node::Unary(alu, operand) => self
                .constants(operand)?
                .iter()
                .map(|&bits| unary(alu, number(ty).ir().bits(), bits))
                .collect::<Option<_>>()?,
            Node::Binary(operator, _, left, right) => {
                let (number, pairs) =
                    (number(self.ty(left)), self.constants(left)?.into_iter().zip(self.constants(right)?));
                pairs.map(|(left, right)| binary(operator, number, left, right)).collect::<Option<_>>()?
            }
            Node::Offset(pointer, bytes) => smallvec![self.bits(pointer)?.wrapping_add(self.bits(bytes)?)],
            Node::Swizzle(vector, lanes) => {
                let source = self.constants(vector)?;
                (0..ty.lanes()).map(|index| source.get(usize::from(lanes.get(index))).copied().unwrap_or(0)).collect()
            }
            Node::Vector(ref parts) => parts.iter().try_fold(Constants::new(), |mut lanes, &part| {
                lanes.extend(self.constants(part)?);
                Some(lanes)
            })?,
            Node::Conditional([condition, chosen, other]) if self.ty(condition).is_vector() => {
                let sign = number(self.ty(condition)).ir().bits() - 1;
                let (condition, arms) = (self.constants(condition)?, [self.constants(other)?, self.constants(chosen)?]);
                condition.iter().enumerate().map(|(lane, bits)| arms[(bits >> sign) as usize][lane]).collect()
            }
            _ => return None,
        })
    }
}

/// Bytes past the end are zero.
pub fn lanes_from_bytes(bytes: &[u8], number: Number, lanes: u8) -> Constants {
    let size = number.size() as usize;
    let lane = |index: usize| {
        bytes.iter().skip(index * size).take(size).rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    };
    (0..lanes.into()).map(lane).collect()
}

fn convert(from: Number, to: Number, bits: u64) -> u64 {
    let target = to.ir();
    if from.is_float() {
        let value = from.ir().float_value(bits);
        match to {
            _ if from == to => bits,
            Number::Bool => (value != 0.0).into(),
            _ if to.is_float() => target.float_bits(value),
            _ => {
                let greatest = i128::from(target.mask() >> u32::from(to.is_signed()));
                (value as i128).clamp(if to.is_signed() { !greatest } else { 0 }, greatest) as u64
            }
        }
    } else {
        let value = from.integer_value(bits);
        match to {
            Number::Bool => (value != 0).into(),
            // By way of a double it would round twice.
            Number::Float => (value as f32).to_bits().into(),
            _ if to.is_float() => target.float_bits(value as f64),
            _ => value as u64,
        }
    }
}

fn unary(alu: Alu, width: u32, bits: u64) -> Option<u64> {
    Some(match alu {
        Alu::Not => !bits,
        Alu::FNeg => bits ^ 1 << (width - 1),
        Alu::CountOnes => bits.count_ones().into(),
        Alu::LeadingZeros => (bits.leading_zeros() - (64 - width)).into(),
        Alu::TrailingZeros => bits.trailing_zeros().min(width).into(),
        _ => return None,
    })
}

/// All bits for a comparison that holds, and None for a division by zero.
fn binary(operator: Operator, number: Number, left: u64, right: u64) -> Option<u64> {
    use Operator::*;
    let ty = number.ir();
    let order = if number.is_float() {
        // A double has over twice the digits of a float, so rounding to it first changes no result.
        let (left, right) = (ty.float_value(left), ty.float_value(right));
        match operator {
            Add => return Some(ty.float_bits(left + right)),
            Subtract => return Some(ty.float_bits(left - right)),
            Multiply => return Some(ty.float_bits(left * right)),
            Divide => return Some(ty.float_bits(left / right)),
            _ => left.partial_cmp(&right),
        }
    } else {
        let (count, left, right) =
            (right % u64::from(ty.bits()), number.integer_value(left), number.integer_value(right));
        match operator {
            Add => return Some((left + right) as u64),
            Subtract => return Some((left - right) as u64),
            Multiply => return Some(left.wrapping_mul(right) as u64),
            Divide => return Some(left.checked_div(right)? as u64),
            Remainder => return Some(left.checked_rem(right)? as u64),
            And => return Some((left & right) as u64),
            Or => return Some((left | right) as u64),
            Xor => return Some((left ^ right) as u64),
            ShiftLeft => return Some((left << count) as u64),
            ShiftRight => return Some((left >> count) as u64),
            _ => left.partial_cmp(&right),
        }
    };
    let holds = order.map_or(operator == NotEqual, |order| match operator {
        Equal => order.is_eq(),
        NotEqual => order.is_ne(),
        Less => order.is_lt(),
        LessOrEqual => order.is_le(),
        Greater => order.is_gt(),
        _ => order.is_ge(),
    });
    Some(if holds { u64::MAX } else { 0 })
}
