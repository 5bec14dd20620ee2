//! Declarators: the name, and the pointers, arrays and parameter lists around it.

use scoria_preprocessor::{Punctuator, Token};

use super::keyword::{Keyword, Specifier};
use super::specifiers::Specifiers;
use super::{Parser, Result};
use crate::check::{Attributes, Declared, Derivation, Parameter, StorageClass};
use crate::types::{Kind, Qualifiers, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    Required,
    Optional,
    Forbidden,
}

impl Parser<'_> {
    /// Also gives the qualifiers in the brackets of an array, which a parameter's pointer gets.
    pub(super) fn declarator(&mut self, specifiers: &Specifiers, naming: Naming) -> Result<(Declared, Qualifiers)> {
        let (mut attributes, mut derivations, start) = (specifiers.attributes, Vec::new(), self.location());
        let name = self.derivations(naming, &mut derivations, &mut attributes)?;
        let location = name.map_or(start, |name| name.location);
        let in_brackets = match derivations.first() {
            Some(&Derivation::Array(_, qualifiers)) => qualifiers,
            _ => Qualifiers::empty(),
        };
        let base = self.checker.vectorize(specifiers.ty, &attributes, location);
        let (ty, parameters) = self.checker.derive(base, derivations.into_iter().rev(), location);
        let name = name.map(|name| name.symbol);
        Ok((Declared { name, location, ty, parameters, storage: specifiers.storage, attributes }, in_brackets))
    }

    /// Adds the derivations in order from the name outwards.
    fn derivations(
        &mut self,
        naming: Naming,
        into: &mut Vec<Derivation>,
        attributes: &mut Attributes,
    ) -> Result<Option<Token>> {
        self.attributes(attributes)?;
        let mut pointers = Vec::new();
        while self.eat(Punctuator::Star) {
            pointers.push(self.pointer_qualifiers(attributes)?);
        }
        let name = if self.at(Punctuator::LeftParen) && (naming == Naming::Required || !self.starts_parameters()) {
            self.in_parentheses(|this| this.derivations(naming, into, attributes))?
        } else {
            match naming {
                Naming::Required => Some(self.identifier()?),
                Naming::Optional => self.eat_identifier(),
                Naming::Forbidden => None,
            }
        };
        loop {
            self.attributes(attributes)?;
            into.push(match self.punctuator() {
                Some(Punctuator::LeftBracket) => self.in_brackets(Self::array_length)?,
                Some(Punctuator::LeftParen) => {
                    Derivation::Function(self.in_parentheses(|this| this.scoped(Self::parameters))?)
                }
                _ => break,
            });
        }
        into.extend(pointers.into_iter().rev());
        Ok(name)
    }

    fn starts_parameters(&mut self) -> bool {
        self.ahead(1).is(Punctuator::RightParen) || self.starts_type(1)
    }

    fn pointer_qualifiers(&mut self, attributes: &mut Attributes) -> Result<Derivation> {
        let (mut qualifiers, mut space) = (Qualifiers::empty(), None);
        loop {
            self.attributes(attributes)?;
            match self.keyword() {
                Some(Keyword::Specifier(Specifier::Qualifier(qualifier))) => qualifiers |= qualifier,
                Some(Keyword::Specifier(Specifier::Space(new))) => self.add_space(&mut space, new, self.location()),
                _ => return Ok(Derivation::Pointer(qualifiers, space)),
            }
            self.advance();
        }
    }

    fn array_length(&mut self) -> Result<Derivation> {
        let mut qualifiers = Qualifiers::empty();
        while let Some(Keyword::Specifier(specifier)) = self.keyword() {
            match specifier {
                Specifier::Qualifier(qualifier) => qualifiers |= qualifier,
                Specifier::Storage(StorageClass::Static) => {}
                _ => break,
            }
            self.advance();
        }
        if self.at(Punctuator::RightBracket) {
            return Ok(Derivation::Array(None, qualifiers));
        }
        let length = self.integer_constant("OpenCL C has no variable length arrays: the length")?;
        Ok(Derivation::Array(length.or(Some(1)), qualifiers))
    }

    fn parameters(&mut self) -> Result<Vec<Parameter>> {
        let mut parameters = Vec::new();
        while !self.at(Punctuator::RightParen) || !parameters.is_empty() {
            if self.at(Punctuator::Ellipsis) {
                let location = self.advance().location;
                self.checker.report(location, "OpenCL C has no variadic functions");
                break;
            }
            let specifiers = self.specifiers(Attributes::default(), "a parameter")?;
            if specifiers.ty.kind == Kind::Void && parameters.is_empty() && self.at(Punctuator::RightParen) {
                break;
            }
            let (declared, in_brackets) = self.declarator(&specifiers, Naming::Optional)?;
            parameters.push(self.checker.parameter(declared, in_brackets));
            if !self.eat(Punctuator::Comma) {
                break;
            }
        }
        Ok(parameters)
    }

    pub(super) fn type_name(&mut self) -> Result<Type> {
        let specifiers = self.specifiers(Attributes::default(), "a type")?;
        let (Declared { ty, location, parameters, storage, .. }, _) =
            self.declarator(&specifiers, Naming::Forbidden)?;
        if parameters.is_some() || storage.is_some() {
            return Ok(self.checker.reject_type(
                ty,
                location,
                "a type name cannot be a function or have a storage class",
            ));
        }
        Ok(ty)
    }
}
