//! Statements. Every variable is declared at the top of its function, so a jump may go anywhere, and every backward
//! jump and open-ended loop burns fuel, so all of them end.

use super::generator::{GROUP_SIZE, Generator, REGION_BYTES};
use super::types::{Integer, LANE_COUNTS, Type};

/// A stretch of code without barriers. Jumps stay inside it.
#[derive(Default)]
pub struct Region {
    /// Each label, and whether it has been placed.
    labels: Vec<(String, bool)>,
    /// The statement that leaves the function, if work-items may leave here.
    exit: Option<String>,
    /// Whether all jumps go backward or all go forward. With labels outside all blocks, that keeps the flow reducible.
    only_backward: Option<bool>,
}

#[derive(Clone, Copy, Default)]
struct Nest {
    depth: u32,
    in_loop: bool,
    breakable: bool,
}

impl Generator {
    pub fn region_of_statements(&mut self, count: usize, exit: Option<String>) {
        let labels = (0..self.random.usize(..4)).map(|_| (self.name("label"), false)).collect();
        self.region = Region { labels, exit, only_backward: self.has_barriers.then(|| self.random.bool()) };
        (0..count).for_each(|_| self.statement(Nest::default()));
        while self.place_label() {}
    }

    /// Regions between barriers, under conditions that are the same for a whole work-group.
    pub fn phase(&mut self, depth: u32) {
        match self.random.u8(..4).checked_sub(depth as u8) {
            Some(3) => {
                let counter = self.counter();
                self.open(format!("for ({counter} = 0; {counter} < rounds; {counter}++)"));
            }
            Some(2) => self.open("if (get_group_id(0) + 1 < rounds)".into()),
            _ => return self.exchange(),
        }
        (0..self.random.usize(1..3)).for_each(|_| self.phase(depth + 1));
        self.close("");
    }

    /// Reads a neighbour's region, while no work-item writes.
    fn exchange(&mut self) {
        self.region_of_statements(2, None);
        let (space, region) = if self.chance(70) { ("LOCAL", "near") } else { ("GLOBAL", "first") };
        let (step, offset) = (self.random.usize(1..GROUP_SIZE), self.index(REGION_BYTES));
        let distance = format!("((int)((get_local_id(0) + {step}) % {GROUP_SIZE}) - (int)get_local_id(0))");
        let stride = if region == "near" { "REGION_BYTES" } else { "record_bytes" };
        self.line(format!("barrier(CLK_{space}_MEM_FENCE);"));
        self.line(format!("trace = trace * 33 + {region}[{distance} * {stride} + (int)({offset})];"));
        self.line(format!("barrier(CLK_{space}_MEM_FENCE);"));
    }

    fn statement(&mut self, nest: Nest) {
        if self.chance(15) && (nest.depth == 0 || self.region.only_backward.is_none()) {
            self.place_label();
        }
        let inner = Nest { depth: nest.depth + 1, ..nest };
        let looped = Nest { in_loop: true, breakable: true, ..inner };
        match self.random.u32(..20 + 14 * nest.depth) {
            _ if nest.depth > 0 && self.chance(25) => self.jump(nest),
            0..3 => {
                let condition = self.condition(1);
                self.block(format!("if ({condition})"), inner, "");
                if self.random.bool() {
                    self.block("else".into(), inner, "");
                }
            }
            3 | 4 => {
                let bound = if self.random.bool() { self.random.u8(1..6).to_string() } else { self.index(5) };
                let counter = self.counter();
                self.block(format!("for ({counter} = 0; {counter} < (int)({bound}); {counter}++)"), looped, "");
            }
            5 | 6 => {
                let head = format!("while (fuel-- > 0 && {})", self.condition(1));
                if self.random.bool() {
                    self.block(head, looped, "");
                } else {
                    self.block("do".into(), looped, &format!(" {head};"));
                }
            }
            7 => self.switch(Nest { breakable: true, ..inner }),
            8 => self.jump(nest),
            _ => {
                let effect = self.effect();
                self.line(effect + ";");
            }
        }
    }

    fn block(&mut self, head: String, nest: Nest, tail: &str) {
        self.open(head);
        self.leave_trace();
        (0..self.random.usize(1..3)).for_each(|_| self.statement(nest));
        self.close(tail);
    }

    /// Makes the path that a work-item took part of its result.
    fn leave_trace(&mut self) {
        if self.chance(60) {
            let mark = self.random.u8(1..);
            self.line(format!("trace = trace * 33 + {mark};"));
        }
    }

    fn switch(&mut self, nest: Nest) {
        let ty = Integer::with_lanes(&mut self.random, 1);
        let selector = self.expression(ty, 1);
        self.open(format!("switch ({selector} & 7)"));
        let mut cases: Vec<_> = (0..6).map(|case| format!("case {case}:;")).chain(["default:;".into()]).collect();
        self.random.shuffle(&mut cases);
        for case in cases.into_iter().take(self.random.usize(2..5)) {
            self.line(case);
            self.leave_trace();
            self.statement(nest);
            if self.chance(60) {
                self.line("break;".into());
            }
        }
        self.close("");
    }

    fn jump(&mut self, nest: Nest) {
        let allowed = |(_, placed): &&(_, bool)| self.region.only_backward.is_none_or(|backward| backward == *placed);
        let labels =
            self.region.labels.iter().filter(allowed).map(|(label, placed)| (format!("goto {label};"), *placed));
        let others = [nest.in_loop.then(|| "continue;".into()), nest.breakable.then(|| "break;".into())];
        let exit = self.region.exit.clone().filter(|_| nest.depth > 0);
        let jumps: Vec<_> =
            labels.chain(others.into_iter().chain([exit]).flatten().map(|jump| (jump, false))).collect();
        if let Some((jump, backward)) = self.random.choice(jumps) {
            let condition = self.condition(0);
            self.line(format!("if ({condition}{}) {jump}", if backward { " && fuel-- > 0" } else { "" }));
        }
    }

    fn place_label(&mut self) -> bool {
        let Some((label, placed)) = self.region.labels.iter_mut().find(|(_, placed)| !placed) else { return false };
        *placed = true;
        let line = format!("{label}:;");
        self.line(line);
        true
    }

    /// An expression with one side effect.
    fn effect(&mut self) -> String {
        let special = match self.random.u8(..16) {
            0..3 => self
                .part(|place| matches!(place.ty, Type::Pointer(..) | Type::Record(_)))
                .map(|place| format!("{} = {}", place.text, self.value(&place.ty, false))),
            3..6 => self.call(),
            6 => Some(Integer::random(&mut self.random)).filter(|ty| ty.is_vector()).map(|ty| {
                let space = self.space(true);
                format!("vstore{}({}, {})", ty.lanes, self.expression(ty, 1), self.unaligned_vector(space, ty))
            }),
            7 => Some(format!("atomic_add(total, {})", self.expression(Integer::UINT, 1))),
            _ => None,
        };
        special.unwrap_or_else(|| self.assignment())
    }

    fn assignment(&mut self) -> String {
        let (mut place, mut ty) = self.integer_place(true);
        if ty.is_vector() && self.chance(40) {
            let mut lanes: Vec<_> = (0..ty.lanes as u32).filter_map(|lane| char::from_digit(lane, 16)).collect();
            self.random.shuffle(&mut lanes);
            let counts = LANE_COUNTS.into_iter().filter(|&count| count <= ty.lanes);
            ty.lanes = self.random.choice(Vec::from_iter(counts)).unwrap_or(1);
            place += ".s";
            place.extend(&lanes[..ty.lanes]);
        }
        let wraps = !ty.signed || (!ty.is_vector() && ty.bits < 32);
        if wraps && self.chance(10) {
            return place + self.pick(&["++", "--"]);
        }
        let operator = self.pick(if wraps { &["=", "=", "+=", "-=", "^="] } else { &["=", "=", "^=", "|=", ">>="] });
        let depth = self.random.u32(1..3);
        format!("{place} {operator} {}", self.expression(ty, depth))
    }

    /// The result goes through a temporary, since the callee may change what the destination depends on.
    fn call(&mut self) -> Option<String> {
        let callee = self.random.choice(&self.callees)?.clone();
        let destination = self.part(|place| place.ty == callee.result);
        let arguments: String = callee.parameters.iter().map(|ty| format!(", {}", self.value(ty, false))).collect();
        let call = format!("{} = {}(MEMORY{arguments});", callee.result.declare("result"), callee.name);
        let (leaf, ty) = self.random.choice(callee.result.leaves("result"))?;
        let kept = destination.map_or(String::new(), |place| format!(" {} = result;", place.text));
        Some(format!("{{ {call} trace ^= {};{kept} }}", self.convert(leaf, ty, Integer::UINT)))
    }
}
