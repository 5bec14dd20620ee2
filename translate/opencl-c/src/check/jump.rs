//! Labels, and the statements that jump to them: `goto`, `break`, `continue` and `switch`.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use scoria_ir::Id;
use scoria_preprocessor::{Location, Symbol};

use super::Checker;
use crate::tree::{ExpressionId, LabelId, Statement, Switch};
use crate::types::{Number, Type};

/// A function's body, which is zero, or a statement expression. They are numbered as they begin.
type Region = usize;

struct OpenSwitch {
    /// None if the selector is a mistake.
    number: Option<Number>,
    region: Region,
    /// The last value of each case, by its first.
    cases: BTreeMap<i128, (i128, LabelId, Location)>,
    default: Option<(LabelId, Location)>,
}

#[derive(Default)]
pub struct Jumps {
    label_count: usize,
    named: FxHashMap<Symbol, LabelId>,
    defined: FxHashMap<Symbol, (Location, Region)>,
    gotos: Vec<(Symbol, Location, Region)>,
    pub break_target: Option<LabelId>,
    pub continue_target: Option<LabelId>,
    switches: Vec<OpenSwitch>,
    region: Region,
    region_count: usize,
    /// The last region within each that has ended.
    last_within: FxHashMap<Region, Region>,
}

impl Jumps {
    pub fn new_label(&mut self) -> LabelId {
        self.label_count += 1;
        LabelId::from_index(self.label_count - 1)
    }

    fn named_label(&mut self, name: Symbol) -> LabelId {
        let fresh = self.new_label();
        *self.named.entry(name).or_insert(fresh)
    }

    /// Gives the region to go back to.
    pub fn begin_statement_expression(&mut self) -> Region {
        self.region_count += 1;
        std::mem::replace(&mut self.region, self.region_count)
    }

    pub fn end_statement_expression(&mut self, outer: Region) {
        self.last_within.insert(std::mem::replace(&mut self.region, outer), self.region_count);
    }

    pub fn goto(&mut self, name: Symbol, location: Location) -> Statement {
        self.gotos.push((name, location, self.region));
        Statement::Goto(self.named_label(name))
    }
}

impl Checker<'_> {
    pub fn label(&mut self, name: Symbol, location: Location) -> Statement {
        if let Some((previous, _)) = self.jumps.defined.insert(name, (location, self.jumps.region)) {
            self.conflict(format!("redefinition of the label '{}'", self.text(name)), location, Some(previous));
        }
        Statement::Label(self.jumps.named_label(name))
    }

    /// At the end of a function.
    pub fn check_gotos(&mut self) {
        let jumps = std::mem::take(&mut self.jumps);
        for (name, location, from) in jumps.gotos {
            let within = |region| (region..=*jumps.last_within.get(&region).unwrap_or(&Region::MAX)).contains(&from);
            match jumps.defined.get(&name) {
                None => self.report(location, format!("use of undeclared label '{}'", self.text(name))),
                Some(&(_, region)) if !within(region) => {
                    self.report(location, "cannot jump into a statement expression")
                }
                Some(_) => {}
            }
        }
    }

    /// Gives the promoted selector.
    pub fn begin_switch(&mut self, selector: ExpressionId) -> ExpressionId {
        let mut selector = self.value(selector);
        let ty = self.ty(selector);
        let number = ty.number().filter(|_| ty.is_integer()).map(Number::promoted);
        selector = match number {
            Some(number) => self.coerce(selector, Type::scalar(number)),
            None => self.reject(selector, self.location(selector), "a switch needs an integer, not {}"),
        };
        self.jumps.switches.push(OpenSwitch {
            number,
            region: self.jumps.region,
            cases: BTreeMap::new(),
            default: None,
        });
        selector
    }

    pub fn end_switch(&mut self, selector: ExpressionId, body: Vec<Statement>, exit: LabelId) -> Option<Statement> {
        let OpenSwitch { number, cases, default, .. } = self.jumps.switches.pop()?;
        let mask = number?.ir().mask();
        let cases = cases.into_iter().map(|(first, (last, label, _))| (first as u64 & mask, last as u64 & mask, label));
        let switch = Switch { selector, cases: cases.collect(), default: default.map(|default| default.0), body, exit };
        Some(Statement::Switch(Box::new(switch)))
    }

    /// `default` has no values.
    pub fn case(&mut self, values: Option<[i128; 2]>, location: Location) -> Statement {
        let (label, region) = (self.jumps.new_label(), self.jumps.region);
        let Some(switch) = self.jumps.switches.last_mut().filter(|switch| switch.region == region) else {
            self.report(location, "this label is not in a switch statement");
            return Statement::Label(label);
        };
        let number = switch.number.unwrap_or(Number::Long);
        match values.map(|values| values.map(|value| number.integer_value(value as u64 & number.ir().mask()))) {
            None => {
                if let Some((_, previous)) = switch.default.replace((label, location)) {
                    self.conflict("this switch has two default labels".into(), location, Some(previous));
                }
            }
            Some([first, last]) if first > last => self.warn(location, "this case range is empty"),
            Some([first, last]) => match switch.cases.range(..=last).next_back().filter(|(_, case)| case.0 >= first) {
                Some((&other, &(_, _, previous))) => {
                    self.conflict(format!("duplicate case value {}", first.max(other)), location, Some(previous));
                }
                None => _ = switch.cases.insert(first, (last, label, location)),
            },
        }
        Statement::Label(label)
    }
}
