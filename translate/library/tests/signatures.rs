//! Every built-in that the table of signatures declares links to valid IR.

use scoria_interface::{Features, FloatTraits, Options, Standard, Target};
use scoria_ir::{Function, Module, Signature, Type, verify};
use scoria_library::{ir_type, link};
use scoria_signatures::{names, overloads};

/// Gives the number of overloads.
fn link_all(target: &Target, part_of_name: &str) -> usize {
    let mut module = Module::default();
    for name in names().filter(|name| name.contains(part_of_name)) {
        for overload in overloads(&name, Standard::Cl30, target) {
            let params = overload.params.iter().copied().map(ir_type).collect();
            let signature = Signature { params, result: ir_type(overload.result) };
            module.functions.push(Function::declaration(overload.link_name(&name), signature));
        }
    }
    let declared = module.functions.len();
    link(&mut module, &Options::default(), target);
    verify(&module).unwrap();
    for function in module.functions.values() {
        let body = function.body.as_ref().unwrap_or_else(|| panic!("`{}` has no body", function.name));
        for (ty, feature) in [(Type::F16, Features::FLOAT16), (Type::F64, Features::FLOAT64)] {
            let used = body.instructions().any(|value| body.ty(value).element() == ty);
            assert!(!used || target.has(feature), "`{}` uses {ty}", function.name);
        }
    }
    declared
}

#[test]
fn every_overload_links_for_a_desktop() {
    let mut target = Target::desktop();
    let atomics = ["__opencl_c_atomic_scope_device", "__opencl_c_atomic_order_seq_cst"];
    target.language_features.extend(atomics.map(String::from));
    assert!(link_all(&target, "") > 10_000);
}

#[test]
fn sub_groups_may_have_64_lanes() {
    assert!(link_all(&Target { subgroup_size: 64, ..Target::desktop() }, "sub_group") > 500);
}

#[test]
fn every_overload_links_for_a_device_with_only_float() {
    let (half, float) = (FloatTraits::empty(), FloatTraits::empty());
    let mut target = Target { features: Features::IMAGES, half, float, extensions: Vec::new(), ..Target::desktop() };
    target.language_features.retain(|feature| feature != "__opencl_c_subgroups");
    assert!(link_all(&target, "") > 5_000);
}

#[test]
fn declarations_that_only_resemble_built_ins_stay_undefined() {
    let mut module = Module::default();
    for (name, params, result) in [
        ("max(int,float)", vec![Type::I32, Type::F32], Type::I32),
        ("abs(int)", vec![Type::I32], Type::F32),
        ("sin", vec![Type::F32], Type::F32),
        ("__op_sin(float)", vec![Type::F32], Type::F32),
    ] {
        module.functions.push(Function::declaration(name, Signature { params, result }));
    }
    link(&mut module, &Options::default(), &Target::desktop());
    assert!(module.functions.values().all(|function| function.body.is_none()));
}
