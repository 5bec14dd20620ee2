//! Expressions without side effects, whose value is defined for all inputs.

use super::generator::Generator;
use super::types::{Integer, LANE_COUNTS, Layout, Type};

const COMPARISONS: &[&str] = &["<", "<=", ">", ">=", "==", "!="];
const BINARY_BUILTINS: &[&str] = &["min", "max", "add_sat", "sub_sat", "hadd", "rhadd", "mul_hi", "rotate"];

impl Generator {
    /// Has exactly the type `ty`, and binds as tightly as a cast.
    pub fn expression(&mut self, ty: Integer, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.operand(ty) };
        let unsigned = ty.unsigned();
        let text = match self.random.u8(..24) {
            0..6 => return self.wrapping(ty, depth),
            6..9 => self.binary(ty, &["&", "|", "^", "^"], depth),
            9 => self.binary(ty, &[">>"], depth),
            10 => format!("{} {} {}", self.expression(ty, depth), self.pick(&["/", "%"]), self.divisor(ty, depth)),
            11 => format!("{}{}", self.pick(&["~", "~", "+"]), self.expression(ty, depth)),
            12 | 13 => return self.comparison(ty, depth),
            14 | 15 => {
                let per_lane = ty.is_vector() && self.random.bool();
                let condition = if per_lane { self.expression(ty, depth) } else { self.condition(depth) };
                format!("{condition} ? {} : {}", self.expression(ty, depth), self.expression(ty, depth))
            }
            16 | 17 => format!("{}({})", self.pick(BINARY_BUILTINS), self.list(ty, 2, depth)),
            18 => format!("{}({})", self.pick(&["bitselect", "select"]), self.list(ty, 3, depth)),
            19 => match self.random.u8(..3) {
                0 => return format!("as_{ty}(abs_diff({}))", self.list(unsigned, 2, depth)),
                _ => format!("{}({})", self.pick(&["clz", "popcount"]), self.expression(ty, depth)),
            },
            20 => {
                let from = Integer::with_lanes(&mut self.random, ty.lanes);
                format!("convert_{ty}{}({})", self.pick(&["", "_sat"]), self.expression(from, depth))
            }
            21 if ty.lanes != 3 => {
                let same_size = Integer::all().filter(|from| from.lanes != 3 && from.bytes() == ty.bytes());
                let from = self.random.choice(Vec::from_iter(same_size)).unwrap_or(ty);
                format!("as_{ty}({})", self.expression(from, depth))
            }
            22 if ty.is_vector() => return self.vector(ty, depth),
            _ => return self.operand(ty),
        };
        if ty.is_vector() || ty.bits >= 32 { format!("({text})") } else { format!("({ty})({text})") }
    }

    pub fn condition(&mut self, depth: u32) -> String {
        let ty = Integer::random(&mut self.random);
        match self.random.u8(..8) {
            0 | 1 if depth > 0 => {
                format!("({} {} {})", self.condition(depth - 1), self.pick(&["&&", "||"]), self.condition(depth - 1))
            }
            2 | 3 => format!("({} & {})", self.expression(ty.scalar(), depth), 1 << self.random.u8(..4)),
            _ if ty.is_vector() => format!("{}({})", self.pick(&["any", "all"]), self.binary(ty, COMPARISONS, depth)),
            _ => format!("({})", self.binary(ty, COMPARISONS, depth)),
        }
    }

    /// A value of any type but an array, or with `braced` an initialiser of any type.
    pub fn value(&mut self, ty: &Type, braced: bool) -> String {
        let parts: Vec<_> = match ty {
            Type::Integer(ty) => return self.expression(*ty, u32::from(!braced)),
            Type::Pointer(space, ty) => return self.address(*space, *ty),
            Type::Array(element, length) => (0..*length).map(|_| self.value(element, true)).collect(),
            Type::Record(record) => {
                // A member of a union might overlap what it is assigned to, but unions hold no records.
                if let Some(place) = self.part(|place| place.ty == *ty).filter(|_| self.chance(70)) {
                    return place.text;
                }
                let designated = record.layout == Layout::Union || self.chance(30);
                let designator = |index| if designated { format!(".f{index} = ") } else { String::new() };
                let fields = record.initialised_fields().iter().enumerate();
                fields.map(|(index, field)| designator(index) + &self.value(field, true)).collect()
            }
        };
        let cast = if braced { String::new() } else { format!("({})", ty.declare("").trim()) };
        format!("{cast}{{{}}}", parts.join(", "))
    }

    fn binary(&mut self, ty: Integer, operators: &[&'static str], depth: u32) -> String {
        format!("{} {} {}", self.expression(ty, depth), self.pick(operators), self.expression(ty, depth))
    }

    fn list(&mut self, ty: Integer, count: usize, depth: u32) -> String {
        Vec::from_iter((0..count).map(|_| self.expression(ty, depth))).join(", ")
    }

    /// Arithmetic in a type where it cannot overflow. Narrow scalars are promoted to `int`, which holds their sums.
    fn wrapping(&mut self, ty: Integer, depth: u32) -> String {
        let operator = self.pick(&["+", "+", "-", "*", "<<"]);
        let working = match operator {
            "+" | "-" if !ty.is_vector() && ty.bits < 32 => ty,
            _ if ty.is_vector() => ty.unsigned(),
            _ => Integer { bits: ty.bits.max(32), ..ty.unsigned() },
        };
        let cast = if ty.is_vector() { format!("as_{ty}") } else { format!("({ty})") };
        format!("{cast}({})", self.binary(working, &[operator], depth))
    }

    /// Neither 0 nor -1.
    fn divisor(&mut self, ty: Integer, depth: u32) -> String {
        match self.random.u8(..3) {
            0 => format!("({ty})({})", self.pick(&["2", "3", "7", "16", "100", "-2", "-5"])),
            _ => format!("(({} | ({ty})(2)) & ({ty})(~1))", self.expression(ty, depth)),
        }
    }

    fn comparison(&mut self, ty: Integer, depth: u32) -> String {
        if !ty.is_vector() {
            return format!("({ty}){}{}", self.pick(&["!", "!!"]), self.condition(depth));
        }
        let compared = Integer::with_lanes(&mut self.random, ty.lanes);
        let operators = if self.chance(20) { &["&&", "||"] } else { COMPARISONS };
        format!("convert_{ty}({})", self.binary(compared, operators, depth))
    }

    fn vector(&mut self, ty: Integer, depth: u32) -> String {
        if ty.lanes != 3 && self.chance(30) {
            return format!("shuffle({}, {})", self.expression(ty, depth), self.expression(ty.unsigned(), depth));
        }
        let (mut parts, mut left) = (Vec::new(), ty.lanes);
        while left > 0 {
            let fitting = LANE_COUNTS.into_iter().filter(|&lanes| lanes <= left && lanes < ty.lanes);
            let lanes = self.random.choice(Vec::from_iter(fitting)).unwrap_or(1);
            parts.push(self.expression(Integer { lanes, ..ty }, depth / 2));
            left -= lanes;
        }
        format!("(({ty})({}))", parts.join(", "))
    }

    fn operand(&mut self, ty: Integer) -> String {
        let (text, from) = match self.random.u8(..20) {
            0..4 => return self.literal(ty),
            4 | 5 => {
                let counter = self.random.choice(self.function.counters.clone());
                (counter.unwrap_or_else(|| "(int)get_global_id(0)".into()), Integer::INT)
            }
            6 if ty.is_vector() => {
                let space = self.space(false);
                return format!("vload{}({})", ty.lanes, self.unaligned_vector(space, ty));
            }
            6 => {
                let (space, pointee) = (self.space(false), Integer::random(&mut self.random));
                let (pointer, region) = (space.pointer_to(pointee), self.region(space));
                let [left, right] = [(); 2].map(|()| format!("(({pointer}){region} + {})", self.index(2)));
                (format!("(int)({left} {} {right})", self.pick(&["-", "<", "==", ">="])), Integer::INT)
            }
            _ => self.integer_place(false),
        };
        self.convert(text, from, ty)
    }

    pub fn convert(&mut self, mut text: String, from: Integer, to: Integer) -> String {
        if from.is_vector() && (from.lanes != to.lanes || self.chance(25)) {
            text += ".s";
            text.extend((0..to.lanes).filter_map(|_| char::from_digit(self.random.u32(..from.lanes as u32), 16)));
        }
        match (from.is_vector(), to.is_vector()) {
            (false, true) => format!("(({to})(({}){text}))", to.scalar()),
            _ if from.scalar() == to.scalar() => text,
            (true, true) => format!("convert_{to}({text})"),
            (_, false) => format!("({to}){text}"),
        }
    }

    fn literal(&mut self, ty: Integer) -> String {
        let lanes = if ty.lanes <= 4 && self.random.bool() { ty.lanes } else { 1 };
        let lane = |_| {
            let power = 1_u64 << self.random.usize(..ty.bits);
            let choices = [self.random.u64(..9), self.random.u64(..), power, power - 1, u64::MAX, 1 << (ty.bits - 1)];
            format!(
                "({}){:#x}",
                ty.scalar(),
                choices[self.random.usize(..choices.len())] & (u64::MAX >> (64 - ty.bits))
            )
        };
        let lanes = Vec::from_iter((0..lanes).map(lane)).join(", ");
        if ty.is_vector() { format!("(({ty})({lanes}))") } else { lanes }
    }
}
