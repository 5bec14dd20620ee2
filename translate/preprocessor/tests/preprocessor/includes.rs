use std::fs;

use crate::{check_error, output, run_with};

#[test]
fn embedded_headers_are_found_by_name_and_beside_their_includer() {
    let headers = [
        ("lib/a.h", "#pragma once\n#include \"b.h\"\n#include \"../c.h\"\na"),
        ("lib/b.h", "b __FILE__ __INCLUDE_LEVEL__"),
        ("c.h", "c"),
        ("c.h", "shadowed"),
    ];
    let source = r#"
        #include "lib/a.h"
        #include <./lib/a.h>
        #define STRING(x) #x
        #define PATH(x) STRING(x.h)
        #include PATH(c)
        #if __has_include(<lib/b.h>) && !__has_include("d.h")
        end
        #endif
    "#;
    assert_eq!(output(&run_with(source, "", &headers)), "b \"lib/b.h\" 2 c a c end");
}

#[test]
fn directories_are_searched_in_order_after_embedded_headers() {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("one/a.h", "first\n#include_next <a.h>"),
        ("one/e.h", "shadowed"),
        ("the other/a.h", "second\n#include \"sub/b.h\"\n#include \"sub/../sub/c.h\""),
        ("the other/sub/b.h", "#include \"c.h\""),
        ("the other/sub/c.h", "#pragma once\nonce"),
    ] {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let options = format!("-I '{0}/one' -I'{0}/the other'", root.path().display());
    let unit = run_with("#include <a.h>\n#include <e.h>", &options, &[("e.h", "embedded")]);
    assert_eq!(output(&unit), "first second once embedded");
    check_error(&run_with("#include <sub>", &options, &[]), "`sub` is not found");
}

#[test]
fn a_header_must_close_what_it_opens() {
    check_error(&run_with("#include <a>\n#endif", "", &[("a", "#if 1")]), "has no `#endif`");
    check_error(&run_with("#define f(x)\n#include <a>\n)", "", &[("a", "f(")]), "has no `)`");
}
