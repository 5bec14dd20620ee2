//! Compiles a unit, or takes it from the disk cache if neither it nor a file that it includes has changed.

use scoria_translate::{self as translate, BinaryKind, Dependency, Header, Object, Options, Outcome, Target};

use crate::cache::Entry;

pub fn compile(source: &[u8], headers: &[Header<'_>], options: &Options, target: &Target) -> Outcome<Object> {
    let entry = Entry::new("unit", (source, headers, options, target));
    if let Some(outcome) = entry.as_ref().and_then(|entry| load(&entry.read()?, target)) {
        return outcome;
    }
    log!("compiling {} bytes of source", source.len());
    let outcome = translate::compile(source, headers, options, target);
    if let Some((entry, object)) = entry.zip(outcome.result.as_ref()) {
        // A path that is not UTF-8 has no serial form.
        if let Ok(head) = postcard::to_stdvec(&(&object.dependencies, &outcome.log)) {
            entry.write(&[head, object.to_binary(BinaryKind::Object)].concat());
        }
    }
    outcome
}

fn load(contents: &[u8], target: &Target) -> Option<Outcome<Object>> {
    let ((dependencies, log), binary): ((Vec<Dependency>, String), _) = postcard::take_from_bytes(contents).ok()?;
    if !dependencies.iter().all(Dependency::is_unchanged) {
        return None;
    }
    let (object, _) = Object::from_binary(binary, target).ok()?;
    Some(Outcome { log, result: Some(object) })
}
