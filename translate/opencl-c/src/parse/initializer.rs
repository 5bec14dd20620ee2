//! Initialisers and their designators.

use scoria_preprocessor::Punctuator;

use super::{Parser, Result};
use crate::check::Filling;
use crate::types::Type;

impl Parser<'_> {
    pub(super) fn initializer(&mut self, ty: Type) -> Result<Filling> {
        let mut filling = Filling::new(ty);
        self.fill(&mut filling)?;
        Ok(filling)
    }

    fn fill(&mut self, filling: &mut Filling) -> Result<()> {
        let location = self.location();
        if !self.at(Punctuator::LeftBrace) {
            let value = self.assignment()?;
            self.checker.fill(filling, value);
            return Ok(());
        }
        self.checker.open_braces(filling, location);
        self.in_braces(|this| {
            while !this.at(Punctuator::RightBrace) {
                this.element(filling)?;
                if !this.eat(Punctuator::Comma) {
                    break;
                }
            }
            Ok(())
        })?;
        self.checker.close_braces(filling, location);
        Ok(())
    }

    /// A range `[first ... last]` fills its last element, and the others are copied from that.
    fn element(&mut self, filling: &mut Filling) -> Result<()> {
        let (location, mut ranges, mut is_designated) = (self.location(), Vec::new(), false);
        while let Some(punctuator @ (Punctuator::Dot | Punctuator::LeftBracket)) = self.punctuator() {
            if std::mem::replace(&mut is_designated, true) {
                self.checker.enter_designated(filling);
            } else {
                filling.return_to_braces();
            }
            if punctuator == Punctuator::Dot {
                self.advance();
                let name = self.identifier()?;
                self.checker.designate_member(filling, name.symbol, name.location);
                continue;
            }
            let location = self.location();
            let [first, last] = self.in_brackets(|this| this.constant_range("a designator"))?.unwrap_or_default();
            let size = self.checker.designate_element(filling, last, location);
            if !(0..=last).contains(&first) && size.is_some() {
                self.checker.report(location, format!("the range from {first} to {last} is not within the array"));
            } else if first < last {
                ranges.extend(size.map(|size| (size, (last - first) as u32)));
            }
        }
        if is_designated {
            self.expect(Punctuator::Equal)?;
        }
        let first_piece = filling.piece_count();
        self.fill(filling)?;
        for &range in ranges.iter().rev() {
            self.checker.repeat_backwards(filling, first_piece, range, location);
        }
        Ok(())
    }

    /// One integer constant, or GNU C's `first ... last`.
    pub(super) fn constant_range(&mut self, what: &str) -> Result<Option<[i128; 2]>> {
        let first = self.integer_constant(what)?;
        let last = if self.eat(Punctuator::Ellipsis) { self.integer_constant(what)? } else { first };
        Ok(first.zip(last).map(Into::into))
    }
}
