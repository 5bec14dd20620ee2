//! Statements. A block leaves no trace in the tree, since every variable has been resolved.

use scoria_ir::Unroll;
use scoria_preprocessor::{Location, Punctuator};

use super::keyword::{Keyword, Specifier};
use super::{Parser, Result, SyntaxError};
use crate::check::Attributes;
use crate::tree::{ExpressionId, LabelId, Loop, Node, Statement};
use crate::types::Type;

impl Parser<'_> {
    /// The caller opens its scope.
    pub(super) fn block(&mut self, into: &mut Vec<Statement>) -> Result<()> {
        let float_flags = self.checker.float_flags;
        let result = self.in_braces(|this| {
            this.items(|this| this.statement(into));
            this.obey_pragmas();
            Ok(())
        });
        self.checker.float_flags = float_flags;
        result
    }

    /// The body of an `if`, a loop or a `switch`.
    fn substatement(&mut self) -> Result<Vec<Statement>> {
        let mut body = Vec::new();
        self.scoped(|this| match this.at(Punctuator::LeftBrace) {
            true => {
                this.obey_pragmas();
                this.block(&mut body)
            }
            false if this.starts_declaration() && this.keyword() != Some(Keyword::Specifier(Specifier::Attribute)) => {
                Err(this.fail(this.location(), "a declaration here needs braces around it"))
            }
            false => this.nested(|this| this.statement(&mut body)),
        })?;
        Ok(body)
    }

    /// Or a declaration.
    fn statement(&mut self, into: &mut Vec<Statement>) -> Result<()> {
        let mut attributes = Attributes::default();
        let mut is_labelled = false;
        loop {
            attributes.unroll = self.obey_pragmas().or(attributes.unroll);
            self.attributes(&mut attributes)?;
            let Some(label) = self.label()? else { break };
            into.push(label);
            is_labelled = true;
        }
        while self.eat_keyword(Keyword::Extension) {}
        if self.eat(Punctuator::Semicolon) || is_labelled && self.at(Punctuator::RightBrace) {
            return Ok(());
        }
        if self.at(Punctuator::LeftBrace) {
            return self.scoped(|this| this.block(into));
        }
        if self.starts_declaration() {
            return self.declaration(attributes, into);
        }
        match self.keyword() {
            Some(Keyword::If) => self.if_chain(into),
            Some(Keyword::Switch) => self.switch(into),
            Some(keyword @ (Keyword::For | Keyword::While | Keyword::Do)) => {
                self.advance();
                self.scoped(|this| this.repetition(keyword, attributes.unroll, into))
            }
            Some(keyword @ (Keyword::Goto | Keyword::Break | Keyword::Continue | Keyword::Return)) => {
                self.jump(keyword, into)
            }
            Some(Keyword::Assembly) => Err(self.reject_assembly()),
            _ => {
                into.push(Statement::Expression(self.evaluated()?));
                self.expect_semicolon("an expression")
            }
        }
    }

    pub(super) fn reject_assembly(&mut self) -> SyntaxError {
        self.fail(self.location(), "inline assembly is not supported")
    }

    fn label(&mut self) -> Result<Option<Statement>> {
        let token = self.peek();
        let label = if self.eat_keyword(Keyword::Default) {
            Some(self.checker.case(None, token.location))
        } else if self.eat_keyword(Keyword::Case) {
            let values = self.constant_range("a case's value")?;
            Some(match values {
                Some(_) => self.checker.case(values, token.location),
                None => Statement::Label(self.checker.jumps.new_label()),
            })
        } else if self.is_identifier(0) && self.ahead(1).is(Punctuator::Colon) {
            self.advance();
            Some(self.checker.label(token.symbol, token.location))
        } else {
            return Ok(None);
        };
        self.expect(Punctuator::Colon)?;
        Ok(label)
    }

    fn evaluated(&mut self) -> Result<ExpressionId> {
        let expression = self.expression()?;
        Ok(self.checker.value(expression))
    }

    fn condition(&mut self) -> Result<ExpressionId> {
        let expression = self.expression()?;
        Ok(self.checker.condition(expression))
    }

    fn if_chain(&mut self, into: &mut Vec<Statement>) -> Result<()> {
        let (mut arms, mut otherwise) = (Vec::new(), Vec::new());
        while self.eat_keyword(Keyword::If) {
            arms.push((self.in_parentheses(Self::condition)?, self.substatement()?));
            if !self.eat_keyword(Keyword::Else) {
                break;
            }
            if self.keyword() != Some(Keyword::If) {
                otherwise = self.substatement()?;
                break;
            }
        }
        into.push(Statement::If(arms, otherwise));
        Ok(())
    }

    /// The body of a loop, or of a `switch` if there is no `next`.
    fn breakable(&mut self, exit: LabelId, next: Option<LabelId>) -> Result<Vec<Statement>> {
        let jumps = &mut self.checker.jumps;
        let outer = (jumps.break_target.replace(exit), jumps.continue_target);
        jumps.continue_target = next.or(outer.1);
        let body = self.substatement();
        (self.checker.jumps.break_target, self.checker.jumps.continue_target) = outer;
        body
    }

    fn switch(&mut self, into: &mut Vec<Statement>) -> Result<()> {
        self.advance();
        let selector = self.in_parentheses(Self::expression)?;
        let (selector, exit) = (self.checker.begin_switch(selector), self.checker.jumps.new_label());
        let (body, result) = match self.breakable(exit, None) {
            Ok(body) => (body, Ok(())),
            Err(error) => (Vec::new(), Err(error)),
        };
        into.extend(self.checker.end_switch(selector, body, exit));
        result
    }

    fn repetition(&mut self, keyword: Keyword, unroll: Option<Unroll>, into: &mut Vec<Statement>) -> Result<()> {
        let (next, exit) = (self.checker.jumps.new_label(), self.checker.jumps.new_label());
        let (mut condition, step) = match keyword {
            Keyword::For => self.in_parentheses(|this| this.for_clauses(into))?,
            Keyword::While => (Some(self.in_parentheses(Self::condition)?), None),
            _ => (None, None),
        };
        let (body, tests_first) = (self.breakable(exit, Some(next))?, keyword != Keyword::Do);
        if !tests_first {
            if !self.eat_keyword(Keyword::While) {
                return Err(self.expected("'while'"));
            }
            condition = Some(self.in_parentheses(Self::condition)?);
            self.expect_semicolon("a do statement")?;
        }
        into.push(Statement::Loop(Box::new(Loop { condition, tests_first, body, step, next, exit, unroll })));
        Ok(())
    }

    /// Gives the condition and the step.
    fn for_clauses(&mut self, into: &mut Vec<Statement>) -> Result<(Option<ExpressionId>, Option<ExpressionId>)> {
        if self.starts_declaration() {
            self.declaration(Attributes::default(), into)?;
        } else {
            into.extend(self.unless(Punctuator::Semicolon, Self::evaluated)?.map(Statement::Expression));
            self.expect(Punctuator::Semicolon)?;
        }
        let condition = self.unless(Punctuator::Semicolon, Self::condition)?;
        self.expect(Punctuator::Semicolon)?;
        Ok((condition, self.unless(Punctuator::RightParen, Self::evaluated)?))
    }

    fn jump(&mut self, keyword: Keyword, into: &mut Vec<Statement>) -> Result<()> {
        let location = self.advance().location;
        let jumps = &self.checker.jumps;
        match (keyword, jumps.break_target, jumps.continue_target) {
            (Keyword::Break, Some(label), _) | (Keyword::Continue, _, Some(label)) => into.push(Statement::Goto(label)),
            (Keyword::Break, ..) => self.checker.report(location, "'break' is not in a loop or a switch"),
            (Keyword::Continue, ..) => self.checker.report(location, "'continue' is not in a loop"),
            (Keyword::Goto, ..) => {
                let name = self.identifier()?;
                into.push(self.checker.jumps.goto(name.symbol, name.location));
            }
            _ => {
                let value = self.unless(Punctuator::Semicolon, Self::expression)?;
                self.checker.return_statement(value, location, into);
            }
        }
        self.expect_semicolon("a statement")
    }

    /// GNU C's `({ … })`, within its parentheses. A last statement that is an expression gives the value.
    pub(super) fn statement_expression(&mut self, location: Location) -> Result<ExpressionId> {
        if !self.checker.in_function() {
            return Err(self.fail(location, "a statement expression must be in a function"));
        }
        let (mut body, outer) = (Vec::new(), self.checker.jumps.begin_statement_expression());
        let result = self.scoped(|this| this.block(&mut body));
        self.checker.jumps.end_statement_expression(outer);
        result?;
        let value = match body.last() {
            Some(&Statement::Expression(value)) => body.pop().and(Some(value)),
            _ => None,
        };
        let ty = value.map_or(Type::VOID, |value| self.checker.ty(value));
        Ok(self.checker.node(Node::Statements(Box::new((body, value))), ty, location))
    }
}
