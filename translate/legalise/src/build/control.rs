//! Branches and loops in the middle of a block.

use scoria_ir::{Args, Body, Builder, Edge, Type, Value};

/// Builds at the start of the kernel, and may add blocks there.
pub fn at_entry<T>(body: &mut Body, build: impl FnOnce(&mut Builder<'_>) -> T) -> T {
    let entry = body.entry;
    let instructions = std::mem::take(&mut body[entry].instructions);
    let terminator = std::mem::take(&mut body[entry].terminator);
    let mut builder = Builder::new(body, entry);
    let result = build(&mut builder);
    builder.body[builder.block].instructions.extend(instructions);
    builder.terminate(terminator);
    result
}

/// Runs the first of the arms whose condition holds, or one more if none does. `arm` builds the one with an index, and
/// gives a value of the type `ty` unless that is void.
pub fn choose(
    builder: &mut Builder<'_>,
    conditions: &[Value],
    ty: Type,
    mut arm: impl FnMut(&mut Builder<'_>, usize) -> Value,
) -> Value {
    if conditions.is_empty() {
        return arm(builder, 0);
    }
    let join = builder.body.add_block();
    let result = (ty != Type::VOID).then(|| builder.body.add_param(join, ty));
    for index in 0..=conditions.len() {
        let next = conditions.get(index).map_or(join, |&condition| {
            let (taken, next) = (builder.body.add_block(), builder.body.add_block());
            builder.branch(condition, taken, next);
            builder.block = taken;
            next
        });
        let value = arm(builder, index);
        builder.jump(join, result.map(|_| value).as_slice());
        builder.block = next;
    }
    result.unwrap_or(conditions[0])
}

/// A loop that runs at least once. `step` takes the variables, and gives their next values and whether to go on.
/// The result is their last values.
pub fn repeat<const N: usize>(
    builder: &mut Builder<'_>,
    initial: [Value; N],
    step: impl FnOnce(&mut Builder<'_>, [Value; N]) -> ([Value; N], Value),
) -> [Value; N] {
    let (header, exit) = (builder.body.add_block(), builder.body.add_block());
    let variables = initial.map(|value| builder.body.add_param(header, builder.ty(value)));
    builder.jump(header, &initial);
    builder.block = header;
    let (next, again) = step(builder, variables);
    builder.branch(again, Edge { block: header, args: Args::from_slice(&next) }, exit);
    builder.block = exit;
    next
}
