//! Makes one well-defined kernel from a seed: its types, its functions, and the code that writes out its variables.

use std::rc::Rc;

use fastrand::Rng;

use super::statement::Region;
use super::types::{Integer, Layout, MAX_BYTES, Record, Space, Type};

pub const GROUP_SIZE: usize = 16;
/// Each work-item has a region of this size in each address space, and accesses it through any type.
pub const REGION_BYTES: usize = 64;

pub struct Generated {
    pub name: String,
    /// It needs [`prelude`] before it.
    pub source: String,
    /// What each work-item has of the first buffer: its region, and then its results.
    pub record_bytes: usize,
    /// The expression that is written at each offset of a record, in rising order.
    pub results: Vec<(usize, String)>,
}

#[derive(Clone)]
pub struct Callee {
    pub name: String,
    pub parameters: Vec<Type>,
    pub result: Type,
}

#[derive(Default)]
pub struct Function {
    pub variables: Vec<(String, Type)>,
    /// Only their loops write them.
    pub counters: Vec<String>,
    text: String,
    depth: usize,
}

pub struct Generator {
    pub seed: u64,
    pub random: Rng,
    /// PoCL 3.1 crashes on a kernel with both barriers and irreducible control flow, so none has both.
    pub has_barriers: bool,
    pub callees: Vec<Callee>,
    pub function: Function,
    pub region: Region,
    records: Vec<Rc<Record>>,
    /// Most types are from this short list, so that values and pointers often fit each other.
    favourites: [Integer; 3],
    names: usize,
}

/// What a program needs once, however many kernels it holds.
pub fn prelude() -> String {
    let aliases: String =
        Integer::all().map(|ty| format!("typedef {ty} __attribute__((may_alias)) any_{ty};\n")).collect();
    format!(
        "{aliases}#define REGION_BYTES {REGION_BYTES}
#define ALIGNED __attribute__((aligned({MAX_BYTES})))
#define MEMORY_PARAMETERS uchar *own, global uchar *first, global uchar *second, local uchar *near, global uint *total
#define MEMORY own, first, second, near, total
"
    )
}

pub fn generate(seed: u64) -> Generated {
    let mut random = Rng::with_seed(seed);
    let favourites = [Integer::with_lanes(&mut random, 1), Integer::random(&mut random), Integer::random(&mut random)];
    let has_barriers = random.u8(..3) == 0;
    let (callees, function, region, records) = Default::default();
    let mut generator =
        Generator { seed, random, has_barriers, callees, function, region, records, favourites, names: 0 };
    let table = Vec::from_iter((0..REGION_BYTES / 8).map(|_| format!("{:#x}", generator.random.u64(..)))).join(", ");
    let mut source = format!("constant ulong table{seed}[] ALIGNED = {{{table}}};\n");
    for _ in 0..generator.random.usize(..3) {
        source += &(generator.record() + "\n");
    }
    for _ in 0..generator.random.usize(..3) {
        source += &generator.callee();
    }
    let kernel = generator.kernel();
    Generated { source: source + &kernel.source, ..kernel }
}

impl Generator {
    fn record(&mut self) -> String {
        let layout = [Layout::Struct, Layout::Struct, Layout::Packed, Layout::Union][self.random.usize(..4)];
        let field = |generator: &mut Self| match layout {
            Layout::Struct => generator.any_type(),
            Layout::Packed => Type::Integer(generator.integer()),
            Layout::Union => {
                let ty = generator.integer().dense();
                let ty = if ty.bytes() > 16 { ty.scalar() } else { ty };
                Type::Array(Type::Integer(ty).into(), 16 / ty.bytes())
            }
        };
        let fields = (0..self.random.usize(2..4)).map(|_| field(self)).collect();
        let record = Rc::new(Record { name: self.name("record"), layout, fields });
        self.records.push(record.clone());
        record.definition()
    }

    fn integer(&mut self) -> Integer {
        let other = Integer::random(&mut self.random);
        self.favourites.get(self.random.usize(..4)).copied().unwrap_or(other)
    }

    /// Any type but an array.
    fn value_type(&mut self) -> Type {
        match (self.random.u8(..6), self.random.choice(&self.records).cloned()) {
            (0, _) => Type::Pointer(Space::random(&mut self.random), self.integer().dense()),
            (1 | 2, Some(record)) => Type::Record(record),
            _ => Type::Integer(self.integer()),
        }
    }

    fn any_type(&mut self) -> Type {
        let ty = self.value_type();
        let small = ty.leaves("").len() <= 4;
        if small && self.chance(25) { Type::Array(ty.into(), self.random.usize(2..5)) } else { ty }
    }

    fn declare_variables(&mut self, count: usize) {
        self.line("uint trace = 0;".into());
        self.line("int fuel = 12;".into());
        self.function.variables.push(("trace".into(), Type::Integer(Integer::UINT)));
        for _ in 0..count {
            let (name, ty) = (self.name("v"), self.any_type());
            let value = self.value(&ty, true);
            self.line(format!("{} = {value};", ty.declare(&name)));
            self.function.variables.push((name, ty));
        }
    }

    fn callee(&mut self) -> String {
        let parameters: Vec<_> = (0..self.random.usize(1..4)).map(|_| (self.name("p"), self.value_type())).collect();
        // A pointer might outlive its target.
        let result = Some(self.value_type()).filter(|ty| !ty.holds_pointer()).unwrap_or(Type::Integer(Integer::UINT));
        let name = self.name("function");
        let declared: String = parameters.iter().map(|(name, ty)| format!(", {}", ty.declare(name))).collect();
        self.function.variables.clone_from(&parameters);
        self.declare_variables(1);
        let exit = format!("return {};", self.value(&result, false));
        self.region_of_statements(2, Some(exit));
        let value = self.value(&result, false);
        self.line("atomic_add(total, trace);".into());
        self.line(format!("return {value};"));
        let head = format!("{}(MEMORY_PARAMETERS{declared})", result.declare(&name));
        self.callees.push(Callee { name, parameters: parameters.into_iter().map(|(_, ty)| ty).collect(), result });
        self.finish_function(&head, "")
    }

    fn kernel(&mut self) -> Generated {
        let variables = self.random.usize(2..6);
        self.declare_variables(variables);
        if self.has_barriers {
            self.phase(0);
        }
        let (statements, exit) = (self.random.usize(3..7), self.chance(20).then(|| "return;".into()));
        self.region_of_statements(statements, exit);
        let regions = [("own", Space::Private), ("near", Space::Local)].into_iter().flat_map(|(region, space)| {
            let ty = Integer { bits: 64, signed: false, lanes: MAX_BYTES / 8 };
            (0..REGION_BYTES / MAX_BYTES)
                .map(move |index| (format!("(({}){region})[{index}]", space.pointer_to(ty)), ty))
        });
        let leaves: Vec<_> =
            self.function.variables.iter().flat_map(|(name, ty)| ty.leaves(name)).chain(regions).collect();
        let (mut results, mut end) = (vec![(0, "first".to_owned())], REGION_BYTES);
        for (leaf, ty) in leaves {
            let offset = end.next_multiple_of(ty.bytes());
            // The fourth lane of a vector of three is undefined.
            let lanes = if ty.lanes == 3 { ".xyzz" } else { "" };
            self.line(format!("*({})(first + {offset}) = ({leaf}){lanes};", Space::Global.pointer_to(ty.dense())));
            results.push((offset, leaf));
            end = offset + ty.bytes();
        }
        let (name, record_bytes) = (format!("kernel{}", self.seed), end.next_multiple_of(MAX_BYTES));
        let head =
            format!("kernel void {name}(global uchar *first, global uchar *second, global uint *total, uint rounds)");
        let opening = format!(
            "    const int record_bytes = {record_bytes};
    local ulong shared[{GROUP_SIZE} * REGION_BYTES / 8] ALIGNED;
    ulong words[REGION_BYTES / 8] ALIGNED;
    uchar *own = (uchar *)words;
    local uchar *near = (local uchar *)shared + get_local_id(0) * REGION_BYTES;
    first += get_global_id(0) * record_bytes;
    second += get_global_id(0) * REGION_BYTES;
    for (int word = 0; word < REGION_BYTES / 8; word++) {{
        words[word] = ((global any_ulong *)first)[word] * 3;
        ((local any_ulong *)near)[word] = ((global any_ulong *)second)[word] * 5;
    }}
"
        );
        Generated { source: self.finish_function(&head, &opening), name, record_bytes, results }
    }

    fn finish_function(&mut self, head: &str, opening: &str) -> String {
        let Function { counters, text, .. } = std::mem::take(&mut self.function);
        let counters: String = counters.iter().map(|counter| format!("    int {counter} = 0;\n")).collect();
        format!("{head} {{\n{opening}{counters}{text}}}\n")
    }

    pub fn counter(&mut self) -> String {
        let name = self.name("i");
        self.function.counters.push(name.clone());
        name
    }

    /// Unique among all seeds.
    pub fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}_{}", self.names, self.seed)
    }

    pub fn line(&mut self, line: String) {
        self.function.text += &format!("{}{line}\n", "    ".repeat(self.function.depth + 1));
    }

    pub fn open(&mut self, head: String) {
        self.line(head + " {");
        self.function.depth += 1;
    }

    pub fn close(&mut self, tail: &str) {
        self.function.depth -= 1;
        self.line(format!("}}{tail}"));
    }

    pub fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    pub fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }
}
