//! Declarations, in a block or at program scope, and the definitions of functions.

use scoria_preprocessor::{Punctuator, Symbol};

use super::declarator::Naming;
use super::keyword::Keyword;
use super::{Parser, Result};
use crate::check::{Attributes, Declared, Parameter, StorageClass};
use crate::tree::{Definition, FunctionId, Statement};

impl Parser<'_> {
    /// `attributes` stood before it. The statements that initialise its variables go `into` a block.
    pub(super) fn declaration(&mut self, attributes: Attributes, into: &mut Vec<Statement>) -> Result<()> {
        match self.keyword() {
            Some(Keyword::StaticAssert) => return self.static_assertion(),
            Some(Keyword::Assembly) => return Err(self.reject_assembly()),
            _ => {}
        }
        let specifiers = self.specifiers(attributes, "a declaration")?;
        if self.eat(Punctuator::Semicolon) {
            return Ok(());
        }
        loop {
            let (declared, _) = self.declarator(&specifiers, Naming::Required)?;
            let name = declared.name.unwrap_or(Symbol::EMPTY);
            match (declared.storage, &declared.parameters) {
                (Some(StorageClass::Typedef), _) => self.checker.typedef(name, &declared),
                (_, Some(parameters)) => {
                    let function = self.checker.declare_function(name, &declared, parameters);
                    if self.at(Punctuator::LeftBrace) {
                        return self.function_body(function, name, &declared, parameters);
                    }
                }
                (_, None) => {
                    let variable = self.checker.declare_variable(name, &declared);
                    let ty = self.checker.program.variables[variable].ty;
                    let filling = if self.eat(Punctuator::Equal) { Some(self.initializer(ty)?) } else { None };
                    into.extend(self.checker.define_variable(variable, &declared, filling));
                }
            }
            if !self.eat(Punctuator::Comma) {
                return self.expect_semicolon("a declaration");
            }
        }
    }

    fn function_body(
        &mut self,
        function: FunctionId,
        name: Symbol,
        declared: &Declared,
        parameters: &[Parameter],
    ) -> Result<()> {
        if self.checker.in_function() {
            return Err(self.fail(declared.location, "a function cannot be defined in another"));
        }
        self.scoped(|this| {
            let parameters = this.checker.begin_function(function, name, parameters, declared.location);
            let mut body = Vec::new();
            let result = this.block(&mut body);
            if result.is_ok() {
                this.checker.check_gotos();
            }
            this.checker.end_function(Definition { parameters, body, end: this.tokens[this.position - 1].location });
            result
        })
    }

    pub(super) fn static_assertion(&mut self) -> Result<()> {
        let location = self.advance().location;
        let (value, message) = self.in_parentheses(|this| {
            let value = this.integer_constant("a static assertion")?;
            Ok((value, if this.eat(Punctuator::Comma) { Some(this.string()?) } else { None }))
        })?;
        if value == Some(0) {
            let message = message.map_or(String::new(), |bytes| format!(": {}", String::from_utf8_lossy(&bytes)));
            self.checker.report(location, format!("static assertion failed{message}"));
        }
        self.expect_semicolon("a static assertion")
    }
}
