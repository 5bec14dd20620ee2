//! The checked program: every expression has its type, and every conversion and read of memory is explicit.

use std::collections::BTreeMap;
use std::ops::Index;

use scoria_interface::{KernelSignature, PrintfFormat};
use scoria_ir::{Alu, Arena, Flags, Linkage, Unroll};
use scoria_preprocessor::Location;

use crate::types::{Number, Type, Types};

id!(ExpressionId);
id!(VariableId);
id!(FunctionId);
id!(LabelId);

#[derive(Default)]
pub struct Program {
    pub types: Types,
    pub expressions: Arena<ExpressionId, Expression>,
    pub variables: Arena<VariableId, Variable>,
    pub functions: Arena<FunctionId, Function>,
}

impl Index<ExpressionId> for Program {
    type Output = Expression;

    fn index(&self, id: ExpressionId) -> &Expression {
        &self.expressions[id]
    }
}

pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub align: u32,
    pub location: Location,
    pub storage: Storage,
    /// The constant or address that it was initialised with, if it can never change.
    pub value: Option<ExpressionId>,
}

pub enum Storage {
    Automatic,
    /// In constant, global or local memory. Local variables and declarations have no data.
    Static(Linkage, Option<Data>),
}

/// The initial bytes of an object. Those after `bytes` are zero.
#[derive(Default)]
pub struct Data {
    pub bytes: Vec<u8>,
    /// Each adds a variable's address to the word at its offset.
    pub addresses: BTreeMap<u32, VariableId>,
}

pub struct Function {
    pub link_name: String,
    pub linkage: Linkage,
    pub result: Type,
    pub parameters: Vec<Type>,
    pub location: Location,
    pub kernel: Option<KernelSignature>,
    pub definition: Option<Definition>,
}

pub struct Definition {
    pub parameters: Vec<VariableId>,
    pub body: Vec<Statement>,
    /// The closing brace.
    pub end: Location,
}

pub struct Expression {
    pub node: Node,
    pub ty: Type,
    pub location: Location,
}

pub enum Node {
    // These name objects. All other nodes give values.
    Variable(VariableId),
    Dereference(ExpressionId),
    /// Of a struct that is an object or a value, at this offset.
    Member(ExpressionId, u32),
    /// A compound literal in a function.
    Temporary(Box<Initializer>),

    /// These two name objects if their vector does.
    Swizzle(ExpressionId, Lanes),
    Lane {
        vector: ExpressionId,
        index: ExpressionId,
    },

    /// The bits of every lane, zero-extended.
    Constant(u64),
    Load(ExpressionId),
    /// Of an object, or of an array's first element.
    Address(ExpressionId),
    /// A scalar that becomes a vector has the type of its lanes already.
    Convert(ExpressionId),
    Reinterpret(ExpressionId),
    /// Scalars and vectors, end to end.
    Vector(Box<[ExpressionId]>),
    Unary(Alu, ExpressionId),
    /// Both operands have one type. Comparisons give `bool` for scalars, and all bits for vectors.
    Binary(Operator, Flags, ExpressionId, ExpressionId),
    /// Adds a `long` number of bytes.
    Offset(ExpressionId, ExpressionId),
    /// On `bool`s. The second is evaluated only if the first does not decide.
    Logical {
        is_and: bool,
        operands: [ExpressionId; 2],
    },
    /// On a `bool`, evaluating one of the others; or on the top bits of a vector, evaluating both.
    Conditional([ExpressionId; 3]),
    Comma(ExpressionId, ExpressionId),
    Assign(ExpressionId, ExpressionId),
    /// Binds `old` to what the object holds, and stores `new`.
    Update {
        object: ExpressionId,
        old: ExpressionId,
        new: ExpressionId,
        gives_old: bool,
    },
    /// Evaluates `value` once, for all uses of `name` in `body`.
    Bind {
        value: ExpressionId,
        name: ExpressionId,
        body: ExpressionId,
    },
    Bound,
    Call(FunctionId, Box<[ExpressionId]>),
    Printf(Box<(PrintfFormat, Vec<ExpressionId>)>),
    /// A statement expression, and its value if it has one.
    Statements(Box<(Vec<Statement>, Option<ExpressionId>)>),
    Unreachable,
}

/// The lane of the source for each lane of a swizzle, four bits each.
#[derive(Clone, Copy)]
pub struct Lanes(u64);

impl Lanes {
    pub fn get(self, index: u8) -> u8 {
        (self.0 >> (4 * index)) as u8 & 15
    }
}

impl FromIterator<u8> for Lanes {
    fn from_iter<I: IntoIterator<Item = u8>>(lanes: I) -> Self {
        Self(lanes.into_iter().enumerate().map(|(index, lane)| u64::from(lane) << (4 * index)).sum())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Operator {
    pub fn is_comparison(self) -> bool {
        self >= Self::Equal
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    pub fn needs_integers(self) -> bool {
        (Self::Remainder..=Self::ShiftRight).contains(&self)
    }

    /// `Greater` and `GreaterOrEqual` give the instruction for swapped operands.
    pub fn instruction(self, number: Number) -> Alu {
        use Alu::*;
        let [unsigned, signed, float] = match self {
            Self::Add => [Add, Add, FAdd],
            Self::Subtract => [Sub, Sub, FSub],
            Self::Multiply => [Mul, Mul, FMul],
            Self::Divide => [UDiv, SDiv, FDiv],
            Self::Remainder => [URem, SRem, SRem],
            Self::And => [And; 3],
            Self::Or => [Or; 3],
            Self::Xor => [Xor; 3],
            Self::ShiftLeft => [Shl; 3],
            Self::ShiftRight => [LShr, AShr, AShr],
            Self::Equal => [Eq, Eq, FEq],
            Self::NotEqual => [Ne, Ne, FNe],
            Self::Less | Self::Greater => [ULt, SLt, FLt],
            Self::LessOrEqual | Self::GreaterOrEqual => [ULe, SLe, FLe],
        };
        match (number.is_float(), number.is_signed()) {
            (true, _) => float,
            (false, true) => signed,
            (false, false) => unsigned,
        }
    }
}

/// What an object starts as: zeros, and then each piece in order.
pub enum Initializer {
    Pieces(Vec<Piece>),
    /// Constants that are too many to store one by one.
    Data(Data),
}

#[derive(Clone, Copy)]
pub enum Piece {
    Value {
        offset: u32,
        value: ExpressionId,
    },
    /// Undoes earlier pieces, where a designator names a part again.
    Zeros {
        offset: u32,
        size: u32,
    },
}

pub enum Statement {
    Expression(ExpressionId),
    Initialize(VariableId, Box<Initializer>),
    /// An `if` with all its `else if`s, and the last `else`.
    If(Vec<(ExpressionId, Vec<Statement>)>, Vec<Statement>),
    Loop(Box<Loop>),
    Switch(Box<Switch>),
    Label(LabelId),
    /// `break` and `continue` too.
    Goto(LabelId),
    Return(Option<ExpressionId>),
}

pub struct Loop {
    pub condition: Option<ExpressionId>,
    pub tests_first: bool,
    pub body: Vec<Statement>,
    pub step: Option<ExpressionId>,
    pub next: LabelId,
    pub exit: LabelId,
    pub unroll: Option<Unroll>,
}

pub struct Switch {
    pub selector: ExpressionId,
    /// The bits of the first and last value of each.
    pub cases: Vec<(u64, u64, LabelId)>,
    pub default: Option<LabelId>,
    pub body: Vec<Statement>,
    pub exit: LabelId,
}
