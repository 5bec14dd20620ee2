//! What a compiled unit shows to the host and to other units, and how large and deep its source may be.

use scoria_interface::{AddressSpace, Features, Options, ParameterKind, PrintfArgument, Target};
use scoria_ir::{Alu, Flags, Module, Op};
use scoria_opencl_c::{MAX_NESTING, STACK_BYTES, compile};

fn build_for(source: &str, target: &Target) -> Result<Module, String> {
    let compilation = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread
            .spawn_scoped(scope, || compile(source.as_bytes(), &[], &Options::default(), target))
            .unwrap()
            .join()
            .unwrap()
    });
    compilation.module.inspect(|module| scoria_ir::verify(module).unwrap()).ok_or(compilation.log)
}

fn build(source: &str) -> Result<Module, String> {
    build_for(source, &Target::desktop())
}

fn in_kernel(body: &str) -> Result<Module, String> {
    build(&format!(
        "struct link {{ global struct link *next; }}; int f(int); kernel void k(int x, global int *p) {{ {body} }}"
    ))
}

#[test]
fn a_kernel_describes_its_parameters_and_attributes() {
    let source = "typedef struct { char c; long l; } Pair;
        __attribute__((reqd_work_group_size(2, 1 + 2, 4))) kernel void k(const volatile global unsigned int *restrict,
            constant float4 *, local struct tag *, const Pair, write_only image2d_t);
        __attribute__((vec_type_hint(uchar4))) void k(const volatile global unsigned int *restrict a,
            constant float4 b[], local struct tag *c, const Pair d, write_only image2d_t e) {}";
    let module = build(&format!("struct tag {{ short s; }}; {source}")).unwrap();
    let kernel = module.functions.values().find_map(|function| function.kernel.as_ref()).unwrap();
    assert_eq!(kernel.attributes, "reqd_work_group_size(2,3,4) vec_type_hint(uchar4)");
    assert_eq!(kernel.required_work_group_size, Some([2, 3, 4]));
    let described = kernel
        .parameters
        .iter()
        .map(|one| (&*one.name, &*one.type_name, one.is_const, one.is_volatile, one.is_restrict));
    let expected = [
        ("a", "uint*", true, true, true),
        ("b", "float4*", true, false, false),
        ("c", "struct tag*", false, false, false),
        ("d", "Pair", false, false, false),
        ("e", "image2d_t", false, false, false),
    ];
    assert_eq!(described.collect::<Vec<_>>(), expected);
    assert_eq!(kernel.parameters[2].kind, ParameterKind::Pointer { space: AddressSpace::Local, align: 2 });
    assert_eq!(kernel.parameters[3].kind, ParameterKind::Value { size: 16, align: 8 });
}

#[test]
fn units_link_by_name_and_by_the_kinds_of_parameters() {
    let link = |first: &str, second: &str| build(first).unwrap().append(build(second).unwrap());
    let overload = |space| format!("int __attribute__((overloadable)) f({space} int *p) {{ return *p; }}");
    assert_eq!(link(&overload("global"), &overload("local")), Ok(()));
    assert!(link(&overload("global"), &overload("global")).is_err());
    for shared in ["inline int f(void) { return 1; }", "static int f(void) { return 1; }"] {
        assert_eq!(link(shared, &format!("{shared} int g(void) {{ return f(); }}")), Ok(()));
    }
    let errors = link("void f(sampler_t); void g(sampler_t s) { f(s); }", "void f(int s) {}").unwrap_err();
    assert!(errors[0].contains("`f`"), "{errors:?}");
}

#[test]
fn printf_stores_what_its_format_reads() {
    let module =
        in_kernel(r#"printf("%hhd %lu %f %v3hx %s", (char)x, get_global_id(0), 1.0f, (short3)1, "");"#).unwrap();
    let integer = |bytes, lanes| PrintfArgument::Integer { bytes, lanes };
    let float = PrintfArgument::Float { bytes: 4, lanes: 1 };
    assert_eq!(
        module.printf_formats[0].arguments,
        [integer(4, 1), integer(8, 1), float, integer(2, 3), PrintfArgument::Pointer]
    );
}

#[test]
fn a_product_may_be_fused_only_within_its_expression() {
    for (statements, may_fuse) in [
        ("c = a * b + c;", true),
        ("c -= -(a * b);", true),
        ("c = ((float2)c + a * b).x;", true),
        ("a *= b; c += a;", false),
        ("float product = a * b; c = product - c;", false),
        ("_Pragma(\"OPENCL FP_CONTRACT OFF\") c += a * b;", false),
    ] {
        let module = build(&format!("float f(float a, float b, float c) {{ {statements} return c; }}")).unwrap();
        let body = module.functions.values().find_map(|function| function.body.as_ref()).unwrap();
        let fusable = body.instructions().any(|value| body[value].op == Op::Alu(Alu::FMul, Flags::CONTRACT));
        assert_eq!(fusable, may_fuse, "{statements}");
    }
}

#[test]
fn a_device_refuses_the_types_that_it_lacks() {
    let bare = Target { features: Features::empty(), extensions: Vec::new(), ..Target::desktop() };
    build_for("_Static_assert(sizeof(1.0) == 4, \"\"); float f(global half *p) { return vload_half(0, p); }", &bare)
        .unwrap();
    for (source, cause) in [
        ("void f(double2 x);", "cl_khr_fp64"),
        ("void f(void) { half x; }", "cl_khr_fp16"),
        ("float f(global half *p) { return *p; }", "cl_khr_fp16"),
        ("void f(image2d_t x);", "image support"),
    ] {
        assert!(build_for(source, &bare).unwrap_err().contains(cause), "{source}");
    }
}

#[test]
fn chains_may_be_far_longer_than_the_nesting_limit() {
    let count = 10 * MAX_NESTING as usize;
    for (start, link, end) in [
        ("*p = x", " + x", ";"),
        ("*p = x", " && x", ";"),
        ("x", ", x", ";"),
        ("", "x = ", "1;"),
        ("*p = ", "x ? 1 : ", "2;"),
        ("", "if (x) *p = 1; else ", "*p = 2;"),
    ] {
        in_kernel(&format!("{start}{}{end}", link.repeat(count))).unwrap();
    }
    let cases: String = (0..count).map(|value| format!("case {value}: ")).collect();
    in_kernel(&format!("switch (x) {{ {cases} *p = 1; }}")).unwrap();
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_beyond() {
    for (start, open, middle, close, end) in [
        ("*p = ", "(x + ", "x", ")", ";"),
        ("*p = ", "f(", "x", ")", ";"),
        ("*p = ", "p[", "x", "]", ";"),
        ("*p = ", "- ", "x", "", ";"),
        ("*p = ", "x ? ", "x", " : 1", ";"),
        ("", "{", "", "}", ""),
        ("", "while (x) ", ";", "", ""),
        ("int ", "(", "y", ")", ";"),
        ("int y = ", "{", "1", "}", ";"),
        ("", "struct { ", "int y;", " } y;", ""),
        ("global struct link *link = 0; link", "", "", "->next", " = 0;"),
    ] {
        let nested = |depth: u32| {
            in_kernel(&[start, &open.repeat(depth as usize), middle, &close.repeat(depth as usize), end].concat())
        };
        nested(MAX_NESTING - 2).unwrap();
        let log = nested(4 * MAX_NESTING).unwrap_err();
        assert!(log.contains("nests more than") && log.matches("error: ").count() == 1, "{open}: {log}");
    }
}
