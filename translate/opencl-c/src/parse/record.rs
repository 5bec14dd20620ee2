//! Struct, union and enum specifiers.

use scoria_preprocessor::{Location, Punctuator};

use super::declarator::Naming;
use super::keyword::Keyword;
use super::{Parser, Result};
use crate::check::{Attributes, Declared, Enumerator, TagKind};
use crate::types::{Kind, Type};

impl Parser<'_> {
    /// After the keyword.
    pub(super) fn tag_specifier(&mut self, kind: TagKind, mut location: Location) -> Result<Type> {
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let name = self.eat_identifier().inspect(|name| location = name.location).map(|name| name.symbol);
        let has_body = self.at(Punctuator::LeftBrace);
        if name.is_none() && !has_body {
            return Err(self.expected("a name or '{'"));
        }
        let ty = self.checker.tagged_type(kind, name, has_body || self.at(Punctuator::Semicolon), location);
        if !has_body {
            return Ok(ty);
        }
        if kind == TagKind::Enum {
            let list = self.in_braces(Self::enumerators)?;
            self.attributes(&mut attributes)?;
            return Ok(self.checker.define_enum(ty, name, &list, attributes.packed, location));
        }
        self.obey_pragmas();
        let (mut members, most_align) = (Vec::new(), self.packing.unwrap_or(u32::MAX));
        self.in_braces(|this| {
            this.items(|this| this.members(&mut members));
            Ok(())
        })?;
        self.attributes(&mut attributes)?;
        self.checker.define_record(ty, &members, &attributes, most_align, location);
        Ok(ty)
    }

    /// One declaration in a struct or a union.
    fn members(&mut self, members: &mut Vec<Declared>) -> Result<()> {
        if self.eat(Punctuator::Semicolon) {
            return Ok(());
        }
        if self.keyword() == Some(Keyword::StaticAssert) {
            return self.static_assertion();
        }
        let specifiers = self.specifiers(Attributes::default(), "a member")?;
        if self.at(Punctuator::Semicolon) {
            let ty = specifiers.ty;
            let is_unnamed = self.checker.program.types.record(ty).is_some_and(|record| record.is_unnamed);
            if is_unnamed {
                members.push(self.declarator(&specifiers, Naming::Forbidden)?.0);
            } else if !matches!(ty.kind, Kind::Error) {
                self.checker.warn(self.location(), "this declares no member");
            }
        } else {
            members.extend(self.separated(|this| {
                let (member, _) = this.declarator(&specifiers, Naming::Required)?;
                if this.eat(Punctuator::Colon) {
                    this.checker.report(member.location, "OpenCL C has no bit-fields");
                    this.integer_constant("a bit-field's width")?;
                }
                Ok(member)
            })?);
        }
        if self.at(Punctuator::RightBrace) {
            self.checker.warn(self.location(), "expected ';' after the last member");
            return Ok(());
        }
        self.expect_semicolon("a member")
    }

    fn enumerators(&mut self) -> Result<Vec<Enumerator>> {
        let mut list: Vec<Enumerator> = Vec::new();
        loop {
            let name = self.identifier()?;
            self.attributes(&mut Attributes::default())?;
            let given =
                if self.eat(Punctuator::Equal) { self.integer_constant("an enumerator's value")? } else { None };
            let value = given.unwrap_or(list.last().map_or(0, |previous| previous.value + 1));
            let enumerator = Enumerator { name: name.symbol, value, location: name.location };
            self.checker.declare_enumerator(&enumerator);
            list.push(enumerator);
            if !self.eat(Punctuator::Comma) || self.at(Punctuator::RightBrace) {
                return Ok(list);
            }
        }
    }
}
