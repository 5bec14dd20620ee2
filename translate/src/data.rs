//! Lays a program's constant and global variables out in one buffer.

use scoria_interface::{BUFFER_ALIGNMENT, ProgramData};
use scoria_ir::{AddressSpace, GlobalId, Module};

const MAX_BYTES: usize = 1 << 30;

/// Gives each of the `used` variables its `data_offset`.
pub fn lay_out(module: &mut Module, used: &[GlobalId]) -> Result<ProgramData, Vec<String>> {
    let writable = module.globals.values().filter(|global| global.space == AddressSpace::Global);
    let global_bytes = writable.map(|global| global.size as usize).sum();
    let mut data = ProgramData { align: BUFFER_ALIGNMENT, global_bytes, ..ProgramData::default() };
    let mut errors = Vec::new();
    for &id in used {
        let global = &mut module.globals[id];
        let Some(contents) = &global.contents else {
            if global.space != AddressSpace::Local {
                errors.push(format!("the variable `{}` is used but never defined", global.name));
            }
            continue;
        };
        // Whole words, so that a device without narrow accesses never reads past the end.
        let offset = data.bytes.len().next_multiple_of(global.align as usize);
        let end = offset.saturating_add(global.size.max(1) as usize).next_multiple_of(4);
        if end > MAX_BYTES {
            return Err(vec![format!("with `{}`, the program's variables pass {MAX_BYTES} bytes", global.name)]);
        }
        data.bytes.resize(end, 0);
        data.bytes[offset..][..contents.bytes.len()].copy_from_slice(&contents.bytes);
        data.align = data.align.max(global.align);
        global.data_offset = Some(offset as u64);
    }
    for global in used.iter().map(|&id| &module.globals[id]) {
        let Some((contents, base)) = global.contents.as_ref().zip(global.data_offset) else { continue };
        for &(offset, target) in &contents.relocations {
            let at = base + u64::from(offset);
            let word = data.bytes[at as usize..].first_chunk_mut().expect("a relocation lies within its variable");
            let target = module.globals[target].data_offset.unwrap_or_default();
            *word = u64::from_le_bytes(*word).wrapping_add(target).to_le_bytes();
            data.relocations.push(at);
        }
    }
    if errors.is_empty() { Ok(data) } else { Err(errors) }
}
