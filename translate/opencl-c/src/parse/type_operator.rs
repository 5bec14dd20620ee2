//! The expressions that begin with a keyword. Most take a type.

use scoria_ir::AddressSpace;
use scoria_preprocessor::{Location, Punctuator};

use super::keyword::Keyword;
use super::{Parser, Result};
use crate::tree::ExpressionId;
use crate::types::Type;

impl Parser<'_> {
    pub(super) fn type_operator(&mut self, keyword: Keyword) -> Result<ExpressionId> {
        let location = self.location();
        let operands: fn(&mut Self, Location) -> Result<ExpressionId> = match keyword {
            Keyword::SizeOf | Keyword::AlignOf | Keyword::VecStep => return self.measure(keyword),
            Keyword::Generic => Self::generic_selection,
            Keyword::OffsetOf => Self::offset_of,
            Keyword::TypesCompatible => Self::types_compatible,
            Keyword::Choose => Self::choose,
            Keyword::AsType => |this, location| {
                let (operand, ty) = this.operand_and_type()?;
                Ok(this.checker.reinterpret(operand, ty, location))
            },
            Keyword::ConvertVector => |this, location| {
                let (operand, ty) = this.operand_and_type()?;
                Ok(this.checker.convert_vector(operand, ty, location))
            },
            _ => return Err(self.expected("an expression")),
        };
        self.advance();
        self.in_parentheses(|this| operands(this, location))
    }

    fn measure(&mut self, keyword: Keyword) -> Result<ExpressionId> {
        let location = self.advance().location;
        let (mut ty, mut operand) = (Type::ERROR, None);
        if self.at(Punctuator::LeftParen) && self.starts_type(1) {
            ty = self.in_parentheses(Self::type_name)?;
            if self.at(Punctuator::LeftBrace) {
                operand = Some(self.nested(|this| this.compound_literal(ty))?);
            }
        } else {
            operand = Some(self.nested(Self::unary)?);
        }
        let ty = operand.map_or(ty, |operand| self.checker.ty(operand));
        Ok(match keyword {
            Keyword::SizeOf => self.checker.size_of(ty, location),
            Keyword::AlignOf => self.checker.align_of(ty, operand, location),
            _ => self.checker.vec_step(ty, location),
        })
    }

    /// After `typeof`. That an object is private is not part of what it gives.
    pub(super) fn type_of(&mut self) -> Result<Type> {
        let ty = self.in_parentheses(|this| match this.starts_type(0) {
            true => this.type_name(),
            false => this.expression().map(|operand| this.checker.ty(operand)),
        })?;
        Ok(Type { space: ty.space.filter(|&space| space != AddressSpace::Private), ..ty })
    }

    fn operand_and_type(&mut self) -> Result<(ExpressionId, Type)> {
        let operand = self.assignment()?;
        self.expect(Punctuator::Comma)?;
        Ok((operand, self.type_name()?))
    }

    fn generic_selection(&mut self, location: Location) -> Result<ExpressionId> {
        let control = self.assignment()?;
        let control = self.checker.value(control);
        self.expect(Punctuator::Comma)?;
        let choices = self.separated(|this| {
            let ty = if this.eat_keyword(Keyword::Default) { None } else { Some(this.type_name()?) };
            this.expect(Punctuator::Colon)?;
            Ok((ty, this.assignment()?))
        })?;
        let matches =
            |ty: Type| ty.qualifiers.is_empty() && self.checker.program.types.compatible(ty, self.checker.ty(control));
        let chosen = choices.iter().find(|choice| choice.0.is_some_and(matches));
        Ok(match chosen.or(choices.iter().find(|choice| choice.0.is_none())) {
            Some(choice) => choice.1,
            None => self.checker.reject(control, location, "_Generic has no choice for the type {}"),
        })
    }

    fn types_compatible(&mut self, location: Location) -> Result<ExpressionId> {
        let first = self.type_name()?;
        self.expect(Punctuator::Comma)?;
        let second = self.type_name()?;
        Ok(self.checker.constant(Type::INT, self.checker.program.types.compatible(first, second).into(), location))
    }

    fn choose(&mut self, _: Location) -> Result<ExpressionId> {
        let condition = self.integer_constant("the condition of __builtin_choose_expr")?;
        self.expect(Punctuator::Comma)?;
        let chosen = self.assignment()?;
        self.expect(Punctuator::Comma)?;
        let other = self.assignment()?;
        Ok(if condition == Some(0) { other } else { chosen })
    }

    /// It is the address of the member in an object at null.
    fn offset_of(&mut self, location: Location) -> Result<ExpressionId> {
        let ty = self.type_name()?;
        self.expect(Punctuator::Comma)?;
        let pointer = self.checker.program.types.pointer_to(ty.in_space(AddressSpace::Global));
        let (null, name) = (self.checker.constant(pointer, 0, location), self.identifier()?);
        let member = self.checker.member(null, name.symbol, true, name.location);
        let member = self.postfix(member)?;
        let address = self.checker.address_of(member, location);
        Ok(self.checker.coerce(address, Type::ULONG))
    }
}
