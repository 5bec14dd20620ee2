//! Building, compiling and linking programs, and their binaries.

use std::ffi::CStr;

use crate::prelude::*;

const ANSWER: &str = "kernel void answer(global int *out) { *out = VALUE; } kernel void idle(void) {}";

/// The source may include `value.h`.
fn compile(context: &Context, source: &str) -> Program {
    let [program, header] = [source, "int value(void);"].map(|text| Program::from_source(context, text).unwrap());
    let mut name = c"value.h".as_ptr();
    let code =
        call!(clCompileProgram(program.raw(), 0, null(), null(), 1, &header.raw(), &raw mut name, None, null_mut()));
    assert_eq!(code, CL_SUCCESS, "{:?}", program.log());
    program
}

/// Gives the program also when the link fails.
fn link(context: &Context, options: &CStr, inputs: &[Program]) -> (Program, cl_int) {
    let (count, inputs, mut code) = (inputs.len() as cl_uint, inputs.as_ptr().cast(), 0);
    let raw = call!(clLinkProgram(
        context.raw(),
        0,
        null(),
        options.as_ptr(),
        count,
        inputs,
        None,
        null_mut(),
        &raw mut code
    ));
    assert!(!raw.is_null(), "code {code}");
    // SAFETY: the call gave this reference.
    (unsafe { Program::from_raw(raw) }, code)
}

fn reload(fixture: &Fixture, program: &Program) -> Program {
    Program::from_binary(&fixture.context, fixture.device, &program.binaries().unwrap()[0]).unwrap()
}

#[test]
fn a_program_can_be_built_again_once_it_has_no_kernels() {
    let fixture = Fixture::new();
    let program = Program::from_source(&fixture.context, ANSWER).unwrap();
    assert_eq!(program.build_info(CL_PROGRAM_BUILD_STATUS), Ok(CL_BUILD_NONE));
    assert_eq!(refusal(program.kernel("answer")), CL_INVALID_PROGRAM_EXECUTABLE);
    program.build("-D VALUE=1").unwrap();
    assert_eq!(program.build_info::<String>(CL_PROGRAM_BUILD_OPTIONS).unwrap(), "-D VALUE=1");
    assert_eq!(program.info::<String>(CL_PROGRAM_KERNEL_NAMES).unwrap(), "answer;idle");
    assert_eq!(refusal(program.kernel("question")), CL_INVALID_KERNEL_NAME);
    assert_eq!(answer(&fixture, &program), 1);
    let kernel = program.kernel("idle").unwrap();
    assert_eq!(refusal(program.build("-D VALUE=2")), CL_INVALID_OPERATION);
    drop(kernel);
    program.build("-D VALUE=2").unwrap();
    assert_eq!(answer(&fixture, &program), 2);
}

#[test]
fn a_failed_build_says_why_and_calls_back() {
    let (fixture, reports) = (Fixture::new(), Reports::new());
    let program = Program::from_source(&fixture.context, ANSWER).unwrap();
    let code = call!(clBuildProgram(program.raw(), 0, null(), null(), Some(report_label), reports.data(1)));
    assert_eq!((code, reports.next()), (CL_BUILD_PROGRAM_FAILURE, 1));
    assert_eq!(program.build_info(CL_PROGRAM_BUILD_STATUS), Ok(CL_BUILD_ERROR));
    assert!(program.log().unwrap().contains("VALUE"));
    let error = program.build("-no-such-option").unwrap_err();
    assert!(error.code == CL_INVALID_BUILD_OPTIONS && error.detail.contains("-no-such-option"), "{error}");
}

#[test]
fn source_is_joined_from_counted_and_terminated_strings() {
    let fixture = Fixture::new();
    let mut strings = [c"kernel void answer(global int *out)junk", c"{ *out = ", c"9; }"].map(CStr::as_ptr);
    let lengths = [35, 0, 5];
    let program =
        make!(Program, clCreateProgramWithSource(fixture.context.raw(), 3, strings.as_mut_ptr(), lengths.as_ptr()));
    let program = program.unwrap();
    program.build("").unwrap();
    assert_eq!(answer(&fixture, &program), 9);
}

#[test]
fn objects_and_libraries_link_also_from_their_binaries() {
    let fixture = Fixture::new();
    let context = &fixture.context;
    let caller = compile(context, "#include \"value.h\"\nkernel void answer(global int *out) { *out = value(); }");
    let (library, _) = link(context, c"-create-library", &[compile(context, "int value(void) { return 42; }")]);
    let inputs = [reload(&fixture, &caller), reload(&fixture, &library)];
    let types = inputs.each_ref().map(|input| input.build_info(CL_PROGRAM_BINARY_TYPE));
    assert_eq!(types, [Ok(CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT), Ok(CL_PROGRAM_BINARY_TYPE_LIBRARY)]);
    assert_eq!(answer(&fixture, &link(context, c"", &inputs).0), 42);

    let (failed, code) = link(context, c"", &[caller]);
    assert_eq!(code, CL_LINK_PROGRAM_FAILURE);
    assert!(failed.log().unwrap().contains("`value`"));
}

#[test]
fn a_binary_runs_in_another_context_and_a_damaged_one_is_refused() {
    let (fixture, other) = (Fixture::new(), Fixture::new());
    let program = Program::built(&fixture.context, ANSWER, "-DVALUE=5").unwrap();
    let reloaded = reload(&other, &program);
    reloaded.build("").unwrap();
    assert_eq!(answer(&other, &reloaded), 5);

    let mut binary = program.binaries().unwrap().remove(0);
    *binary.last_mut().unwrap() ^= 1;
    for damaged in [&binary[..], &binary[..30], b"\x7fELF"] {
        assert_eq!(refusal(Program::from_binary(&other.context, other.device, damaged)), CL_INVALID_BINARY);
    }
}

#[test]
fn a_binary_of_format_1_from_another_build_still_runs() {
    let fixture = Fixture::new();
    let binary = include_bytes!("../../fixtures/format-1.bin");
    let program = Program::from_binary(&fixture.context, fixture.device, binary).unwrap();
    program.build("").unwrap();
    assert_eq!(answer(&fixture, &program), 439);
}
